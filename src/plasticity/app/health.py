"""Shows the doctor what is installed, runs its checks, and mends what can safely be mended."""

from functools import cache, partial
from pathlib import Path

from plasticity.domain import PlasticityError
from plasticity.domain.health import Check, Installation
from plasticity.hosts import DEFAULT
from plasticity.install import init as install
from plasticity.install import launcher, schedule
from plasticity.install.doctor.data import close_to_others
from plasticity.install.doctor.run import run_checks
from plasticity.store import REPAIRED_AT, Store
from plasticity.store.runs import Runs


def installation(store: Store, folder: Path | None = None) -> Installation:
    """With `folder`, that project's own settings count too."""
    connection = DEFAULT.connection
    return Installation(
        project=folder,
        handlers=cache(partial(connection.handlers, store, folder)),
        interpreter=partial(launcher.interpreter, store.paths),
        hook_differences=partial(connection.hook_differences, store),
        launcher_differences=partial(launcher.differences, store.paths),
        command_differences=partial(connection.command_differences, store),
        schedule_differences=partial(schedule.differences, store),
    )


def mend(store: Store) -> list[str]:
    """Do again what `init` did, with the choices made then. Returns notes for the owner."""
    if not install.is_installed(store):
        return []
    notes = install.install(store).notes
    store.db.set(REPAIRED_AT, store.now())
    return notes + (schedule.install(store) if Runs(store).scheduler else [])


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
