"""`init` and `uninstall`."""

from pathlib import Path

from plasticity.hosts import DEFAULT
from plasticity.hosts.host import Host, SettingsEdit
from plasticity.install import launcher, schedule
from plasticity.review.publish import publish
from plasticity.store.meta import INSTALLED, INSTALLED_AT
from plasticity.store.store import Store


def settings_path(store: Store) -> Path:
    return DEFAULT.settings_file(store.paths)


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
