"""Internal. `init`, `uninstall`, schedules and the doctor."""
