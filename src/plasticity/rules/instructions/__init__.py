"""Internal. The owner's instruction files: finding them, reading them, and how they are kept."""
