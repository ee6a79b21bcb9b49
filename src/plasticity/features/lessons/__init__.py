"""Internal. Facts kept from sessions, which are recalled as data."""
