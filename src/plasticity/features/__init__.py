"""Internal. One folder for each feature. The core names none of them."""
