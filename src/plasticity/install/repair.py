"""What every run of the command line does to keep delivery working."""

from collections.abc import Callable

from plasticity import hosts
from plasticity.domain import PlasticityError
from plasticity.domain.describe import listed
from plasticity.store import INSTALLED, SCHEDULE, Store, files, logs
from plasticity.store.database import MetaKey
from plasticity.store.learnings import SNAPSHOT

REPAIR_LOG = "repairs.log"
TO_FIX = "Put that right, or run: plasticity doctor --fix"
_NO_LAUNCHER = "the hooks' launcher was gone, so guards may have been off. It is put back."
_SETTINGS_SEEN = MetaKey("settings-seen", "")


def repair(store: Store, reschedule: bool = True) -> list[str]:
    """Follow an upgrade, changed settings or a damaged snapshot. Usually cheap.

    Returns what was broken, which the next session and the doctor report too. A scheduled job
    must not `reschedule`: launchd would end it as it unloads the old schedule.
    """
    store.on_publish = _follow_learnings
    if not store.db.get(INSTALLED):
        return []
    from plasticity.install import launcher
    from plasticity.review.publish import is_stale, publish

    broken = []
    if not launcher.is_current(store.paths):
        with store.lock():
            if not launcher.interpreter(store.paths):
                broken = _told(store, [_NO_LAUNCHER])
            launcher.install(store.paths)
            publish(store)
            # An upgrade may have changed them too.
            for host in hosts.connected(store.paths):
                _attempt(store, "commands", host.connection.add_commands)
    elif is_stale(store) or store.db.get(_SETTINGS_SEEN) != _settings_stamp(store):
        broken = _mend(store)
    if reschedule and store.db.get(SCHEDULE) not in ("", launcher.schedule_stamp(store)):
        from plasticity.install.schedule import refresh

        _attempt(store, "schedule", refresh)
    return broken


def hook_problems(store: Store) -> list[str]:
    """For each connected host that does not call us as the learnings need, why not."""
    found = []
    for host in hosts.connected(store.paths) if store.db.get(INSTALLED) else ():
        try:
            if differences := host.connection.hook_differences(store):
                found.append(f"in {host.settings_file(store.paths)}, {listed(differences)}")
        except (PlasticityError, OSError) as error:
            found.append(str(error))
    return [problem.rstrip(".") for problem in found]


def _mend(store: Store) -> list[str]:
    from plasticity.review.publish import is_damaged, is_stale, publish

    with store.lock():  # Or another process's work in progress would look like damage.
        settled = store.db.get(SNAPSHOT) == "fresh"
        damaged = settled and is_damaged(store)
        # The settings may have been edited by hand, or have come from another machine.
        edited = store.db.get(_SETTINGS_SEEN) != _settings_stamp(store)
        before = hook_problems(store) if settled and edited else []
        (publish if is_stale(store) else _follow_learnings)(store)
        left = hook_problems(store) if before else []
    broken = ["the snapshot was damaged, so guards may have been off. It is rebuilt."] * damaged
    mended = [problem for problem in before if problem not in left]
    broken += [f"{problem}, so guards may have been off. It is put back." for problem in mended]
    unmended = [f"guards are not in force: {problem}. {TO_FIX}" for problem in left]
    return _told(store, broken) + unmended


def _told(store: Store, repairs: list[str]) -> list[str]:
    """Leave them for the doctor and the next session."""
    for line in repairs:
        logs.add(store.paths.logs / REPAIR_LOG, store.now(), line)
    if repairs:
        store.notify("repaired", " ".join(repairs))
    return repairs


def _follow_learnings(store: Store) -> None:
    if store.db.get(INSTALLED):
        with store.lock():
            for host in hosts.connected(store.paths):
                _attempt(store, "hooks", host.connection.update_hooks)
    store.db.set(_SETTINGS_SEEN, _settings_stamp(store))


def _settings_stamp(store: Store) -> str:
    settings = (host.settings_file(store.paths) for host in hosts.connected(store.paths))
    try:
        return repr([files.version(path) for path in settings])
    except OSError:
        return ""


def _attempt(store: Store, part: str, update: Callable[[Store], object]) -> None:
    """The command that was run can still work, and must not be reported as failed."""
    try:
        update(store)
    except (PlasticityError, OSError) as error:
        problem = f"the {part} could not be updated: {str(error).rstrip('.')}."
        store.notify(part, f"{problem} Then run: plasticity doctor --fix")
