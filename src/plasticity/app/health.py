"""Runs the doctor's checks, and mends what can safely be mended."""

from pathlib import Path

from plasticity.domain import PlasticityError
from plasticity.domain.health import Check
from plasticity.install import init as install
from plasticity.install import schedule
from plasticity.install.doctor.data import close_to_others
from plasticity.install.doctor.run import run_checks
from plasticity.store import REPAIRED_AT, Store
from plasticity.store.runs import Runs


def mend(store: Store) -> list[str]:
    """Do again what `init` did, with the choices made then. Returns notes for the owner."""
    if not install.is_installed(store):
        return []
    notes = [note for edit in install.connect(store).values() for note in edit.notes]
    store.db.set(REPAIRED_AT, store.now())
    return notes + (schedule.install(store) if Runs(store).scheduler else [])


def check_health(store: Store, folder: Path | None = None) -> list[Check]:
    """With `folder`, that project's own settings count too."""
    return run_checks(store, folder)


def fix(store: Store) -> list[str]:
    """Put back what `init` set up, unless the database is damaged. Returns notes for the owner."""
    if store.db.damage():
        return []
    try:
        close_to_others(store.paths)
        return mend(store)
    except (PlasticityError, OSError) as error:
        return [f"Not fixed: {error}"]
