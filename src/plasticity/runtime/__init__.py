"""Internal. The snapshot, the matcher and project ids. The hook loads this, so see `startup`."""
