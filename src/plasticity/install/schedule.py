"""Puts the unattended jobs on whichever scheduler this machine has."""

import os

from plasticity.domain import PlasticityError
from plasticity.domain.settings import ScheduleSettings
from plasticity.install.launcher import schedule_stamp
from plasticity.install.schedulers import Scheduler
from plasticity.install.schedulers.cron import Cron
from plasticity.install.schedulers.launchd import Launchd
from plasticity.install.schedulers.systemd import Systemd
from plasticity.install.schedulers.windows import TaskScheduler
from plasticity.store import PATH, SCHEDULE, Store
from plasticity.store.runs import SESSION_START, Runs


def install(store: Store) -> list[str]:
    """Use the first scheduler that takes the job. Returns a note for each that refused."""
    # A scheduler gives a job next to no PATH, so the job borrows this one to find a host.
    store.db.set(PATH, os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    notes, chosen, before = [], SESSION_START, _current(store)
    for scheduler in _schedulers(store):
        if not scheduler.available():
            continue
        try:
            if scheduler.differences():
                scheduler.install()
        except (PlasticityError, OSError) as error:
            notes.append(f"The jobs could not be given to {scheduler.name}: {error}")
            for path in filter(os.path.exists, scheduler.files()):
                path.unlink()
        else:
            chosen = scheduler.name
            break
    if before and before.name != chosen:
        before.remove()
    Runs(store).use(chosen)
    store.db.set(SCHEDULE, schedule_stamp(store))
    return notes


def remove(store: Store) -> None:
    # If the database has been lost since `init`, it could be any of them.
    unknown = not Runs(store).scheduler and (store.paths.state / "due").exists()
    for scheduler in _schedulers(store):
        if unknown or scheduler.name == Runs(store).scheduler:
            scheduler.remove()
    Runs(store).use("")
    store.db.set(SCHEDULE, "")


def refresh(store: Store) -> None:
    """Follow changed times, on the scheduler that is in use."""
    store.db.set(SCHEDULE, schedule_stamp(store))  # First, so that a failure is not repeated.
    Runs(store).tell_hook()
    if (scheduler := _current(store)) and scheduler.differences():
        scheduler.install()


def differences(store: Store) -> list[str]:
    scheduler = _current(store)
    found = scheduler.differences() if scheduler else []
    if Runs(store).scheduler and not (store.paths.state / "due").exists():
        found.append("the hook has not been told to start jobs")
    return found


def _schedulers(store: Store) -> list[Scheduler]:
    kinds = (Launchd, TaskScheduler, Systemd, Cron)
    return [kind(store.paths, store.config[ScheduleSettings]) for kind in kinds]


def _current(store: Store) -> Scheduler | None:
    return {each.name: each for each in _schedulers(store)}.get(Runs(store).scheduler)
