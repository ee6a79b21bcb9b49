"""Internal. One blueprint for each page."""

MENU = ("digest", "rules", "learnings", "insights", "health", "audit")
