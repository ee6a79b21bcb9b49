"""The files in the state folder by which the hook sees that it cannot do its whole job."""

SNAPSHOT, SPARE_SNAPSHOT = "snapshot", "snapshot.spare"
DATABASE = "plasticity.db"
DATABASE_LOST = "database-lost"  # Exists while an empty database stands in for a lost one.
REGISTERED = "registered"  # For each host: its settings file, and the matchers that we need there.

LOST = "The database has no record of this installation, so it was lost or emptied."
AFTER_LOSS = "plasticity restore, or to start again: plasticity init"
