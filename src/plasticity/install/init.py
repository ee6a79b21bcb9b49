"""`init` and `uninstall`, which must work even when the settings or the database are damaged."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plasticity import features
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.hosts import DEFAULT
from plasticity.hosts.host import Host, SettingsEdit
from plasticity.install import launcher, schedule
from plasticity.review.publish import publish
from plasticity.store import INSTALLED, INSTALLED_AT, Store


def is_installed(store: Store) -> bool:
    return store.db.get(INSTALLED)


def install(store: Store, host: Host = DEFAULT) -> SettingsEdit:
    with store.lock():
        host.connection.prepare(store)
        store.paths.learnings.mkdir(parents=True, exist_ok=True)
        launcher.install(store.paths)
        publish(store)
        edit = host.connection.add_hooks(store)
        if edit.changed or not is_installed(store):
            store.db.set(INSTALLED_AT, store.now())
        store.db.set(INSTALLED, True)
        edit.notes += host.connection.add_commands(store)
    return edit


def uninstall(store: Store, host: Host = DEFAULT) -> SettingsEdit:
    with store.lock():
        edit = host.connection.remove_hooks(store)
        schedule.remove(store)
        host.connection.remove_commands(store)
        launcher.remove(store.paths)
        store.db.set(INSTALLED, False)
    return edit


class _DefaultSettings(Paths):
    @property
    def config(self) -> Path:
        return self.state / "spare.toml"


class _SpareDatabase(_DefaultSettings):
    @property
    def database(self) -> Path:
        return self.state / "spare.db"


@contextmanager
def any_store(paths: Paths) -> Iterator[Store]:
    """It reads no settings, and has an empty database if the real one will not open."""
    try:
        store = Store(_DefaultSettings(*paths), features.installed)
    except (PlasticityError, sqlite3.Error):
        store = Store(_SpareDatabase(*paths), features.installed)
    try:
        with closing(store):
            yield store
    finally:
        _SpareDatabase(*paths).database.unlink(missing_ok=True)
