"""Internal. From actions to candidates to proposals, by detectors and by a model."""
