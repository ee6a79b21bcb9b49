"""Internal. Words, negation, front matter and likeness. No I/O."""
