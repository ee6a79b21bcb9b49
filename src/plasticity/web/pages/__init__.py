"""Internal. One blueprint for each page."""

MENU = ("digest", "learnings", "insights", "health", "audit")
