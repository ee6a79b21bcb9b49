"""Internal. The process that Claude Code starts for each event. Nothing imports it."""
