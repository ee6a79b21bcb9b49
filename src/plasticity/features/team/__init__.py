"""Internal. Learnings that a team shares through its repository."""
