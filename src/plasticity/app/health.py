"""Runs the doctor's checks, and its repairs."""

from pathlib import Path

from plasticity.domain.errors import PlasticityError
from plasticity.domain.health import Check
from plasticity.install.doctor.data import close_to_others
from plasticity.install.doctor.run import run_checks
from plasticity.install.installation import installation, mend
from plasticity.store.store import Store


def check_health(store: Store, folder: Path | None = None) -> list[Check]:
    """With `folder`, that project's own settings count too."""
    return run_checks(store, installation(store, folder))


def fix(store: Store) -> list[str]:
    """Put back what `init` set up, unless the database is damaged. Returns notes for the owner."""
    if store.db.damage():
        return []
    try:
        close_to_others(store.paths)
        return mend(store)
    except (PlasticityError, OSError) as error:
        return [f"Not fixed: {error}"]
