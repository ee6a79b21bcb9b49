"""Internal. Checks of the live installation."""
