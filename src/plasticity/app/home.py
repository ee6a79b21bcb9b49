"""Opens the store, reads what is in force, keeps its settings, and finds a command's project."""

import os
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from plasticity import hosts
from plasticity.app.owner import Channel
from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved
from plasticity.domain.paths import Paths
from plasticity.domain.settings import ModelSettings, sections
from plasticity.install.repair import repair
from plasticity.learn.projects import project_of
from plasticity.runtime import checkouts
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Plugin, Store, backups


def open_store(paths: Paths | None = None) -> Store:
    """Open the store as it is. The caller closes it."""
    store = Store(paths or Paths.from_environment(), _features)
    try:
        backups.note_loss(store)
    except BaseException:
        store.close()
        raise
    return store


def _features() -> Sequence[Plugin]:
    from plasticity import features  # Slow to import, and `list` and `status` need none.

    return features.installed()


def follow_upgrade(store: Store, reschedule: bool = True) -> list[str]:
    """Bring what is installed in step, and return what had to be repaired.

    An old launcher relies on `status` for it.
    """
    backups.refuse_if_lost(store)
    return repair(store, reschedule)


def note_checkout(store: Store) -> None:
    """Have the queue follow the current checkout, if it holds learnings of its own."""
    with suppress(FileNotFoundError):  # The current folder has been deleted.
        checkouts.remember(str(store.paths.state), current_folder())


def current_folder() -> str:
    return hosts.project_folder() or os.getcwd()


def in_force(store: Store, scope: str = "", domain: str = "", level: str = "") -> list[Approved]:
    """Best first. An empty filter lets all through."""
    wanted = {"scope": scope, "domain": domain, "level": level}
    return [
        approved
        for approved in store.in_force()
        if all(value in ("", getattr(approved.learning, key)) for key, value in wanted.items())
    ]


def find_scope(store: Store, name: str) -> str:
    """The scope called `global`, `project` for the current one, or by a project's id or name."""
    name = name.strip().casefold()
    if name == "project":
        if (scope := project_of(current_folder(), store).id) == GLOBAL:
            raise PlasticityError("This folder is not in a git repository, so it has no project.")
        return scope
    found = [project.id for project in store.sessions.projects() if project.name.casefold() == name]
    if len(found) == 1:
        return found[0]
    if name == GLOBAL or (len(name) == 12 and not name.strip("0123456789abcdef")):
        return name
    raise PlasticityError(
        f"{name!r} does not name one project. Give an id from: plasticity projects"
    )


def resolve_scope(store: Store, name: str) -> str:
    """As `find_scope`, for a write: the current project is recorded, so that it has a name."""
    scope = find_scope(store, name)
    if name.strip().casefold() == "project":
        store.sessions.add_project(project_of(current_folder()))
    return scope


def settings(store: Store) -> dict[str, object]:
    return {
        f"{section}.{key}": value
        for section, kind in sections().items()
        for key, value in msgspec.structs.asdict(store.config[kind]).items()
    }


def change_setting(store: Store, name: str, value: object, channel: Channel) -> None:
    channel.require_owner()
    section, _, key = name.partition(".")
    store.config.set(section, key, value)
    # Consent pins the caps, so a synced file cannot raise them. The owner's own change may.
    spend, model = store.spend, store.config[ModelSettings]
    if section == "model" and key.endswith("_cap") and (given := spend.consent(model)):
        spend.agree(model, given.payers)
    follow_upgrade(store)
