"""Internal. Finds duplicate, contradictory and stale learnings, and those to make global."""
