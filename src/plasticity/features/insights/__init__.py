"""Internal. Figures on how the owner works, and the audit of candidates."""
