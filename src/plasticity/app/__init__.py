"""Internal. The use cases that the command line, `/learn` and the page share."""
