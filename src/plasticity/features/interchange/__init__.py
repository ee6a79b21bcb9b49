"""Internal. Import from other tools, migration and export."""
