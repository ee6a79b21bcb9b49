"""Internal. Claude Code: its transcripts, hooks, commands and model backend."""
