"""Internal. From words to checks, and replaying checks over history."""
