"""Internal. Measures whether each learning helps, by exposure and by trials."""
