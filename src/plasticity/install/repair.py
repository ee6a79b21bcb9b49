"""What every run of the command line does to keep delivery working."""

from collections.abc import Callable

from plasticity import hosts
from plasticity.domain import PlasticityError
from plasticity.store import INSTALLED, SCHEDULE, Store, files
from plasticity.store.database import MetaKey

_SETTINGS_SEEN = MetaKey("settings-seen", "")


def repair(store: Store, reschedule: bool = True) -> None:
    """Follow an upgrade, changed settings or a damaged snapshot. Usually cheap.

    A scheduled job must not `reschedule`: launchd would end it as it unloads the old schedule.
    """
    store.on_publish = _follow_learnings
    if not store.db.get(INSTALLED):
        return
    from plasticity.install import launcher
    from plasticity.review.publish import is_stale, publish

    if not launcher.is_current(store.paths):
        with store.lock():
            launcher.install(store.paths)
            publish(store)
            # An upgrade may have changed them too.
            for host in hosts.connected(store.paths):
                _attempt(store, "commands", host.connection.add_commands)
    elif is_stale(store):
        publish(store)
    if store.db.get(_SETTINGS_SEEN) != _settings_stamp(store):  # Perhaps from another machine.
        _follow_learnings(store)
    if reschedule and store.db.get(SCHEDULE) not in ("", launcher.schedule_stamp(store)):
        from plasticity.install.schedule import refresh

        _attempt(store, "schedule", refresh)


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
