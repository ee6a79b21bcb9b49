"""Internal. Grows skills, commands and agents from learnings, and refines them."""
