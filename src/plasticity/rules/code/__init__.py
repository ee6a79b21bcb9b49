"""Internal. The grammar and the catalogue of rules about what is written in files."""
