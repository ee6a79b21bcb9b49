"""`init` and `uninstall`, which must work even when the settings or the database are damaged."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from plasticity import features, hosts
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.hosts.host import Host, SettingsEdit
from plasticity.install import launcher, schedule
from plasticity.review.publish import publish
from plasticity.store import INSTALLED, INSTALLED_AT, Store, backups, files

_STARTED_AGAIN = (
    "the database was started again, so no earlier learning or guard is in force until you "
    "approve their files again (plasticity review) or go back to a backup (plasticity restore)"
)


def is_installed(store: Store) -> bool:
    return store.db.get(INSTALLED)


def connected(store: Store) -> list[Host]:
    """Unlike `hosts.connected`, none before `init`."""
    return hosts.connected(store.paths) if is_installed(store) else hosts.recorded(store.paths)


def connect(
    store: Store, chosen: Sequence[Host] = (), plugin: bool = False
) -> dict[Host, SettingsEdit]:
    """Connect these hosts, and bring in step those that are connected already."""
    with store.lock():
        was_lost = backups.database_was_lost(store)
        wanted = [host for host in hosts.HOSTS.values() if host in (*chosen, *connected(store))]
        for host in chosen:
            if host.folder(store.paths) != host.configured_folder(store.paths):
                _disconnect(store, host)  # Its variables now name another folder.
        for host in wanted:
            host.connection.prepare(store)
        store.db.set(backups.CONNECTING, True)
        for host in chosen:
            host.connection.use_plugin(store, plugin and host is hosts.DEFAULT)
        files.private_folder(store.paths.connections)
        for host in wanted:
            files.replace(
                store.paths.connections / host.name, os.fsencode(host.folder(store.paths))
            )
        notes = _restore_folder(store)
        launcher.install(store.paths)
        publish(store)
        edits = {host: host.connection.add_hooks(store) for host in wanted}
        if any(edit.changed for edit in edits.values()) or not is_installed(store):
            store.db.set(INSTALLED_AT, store.now())
        store.db.set(INSTALLED, True)
        store.db.set(backups.CONNECTING, False)
        backups.note_loss(store)
        if was_lost and any(store.paths.learnings.glob("*.md")):
            store.notify("started-again", _STARTED_AGAIN)
            notes.append(f"Plasticity: {_STARTED_AGAIN}")
        next(iter(edits.values())).notes += notes
        for host, edit in edits.items():
            edit.notes += host.connection.add_commands(store)
    return edits


def _restore_folder(store: Store) -> list[str]:
    """Make the folder of learnings. If it was lost, the approvals have every file's text."""
    lost = [] if store.paths.learnings.is_dir() else store.learnings.all()
    store.paths.learnings.mkdir(parents=True, exist_ok=True)
    for approved in lost:
        files.replace(store.paths.learning(approved.learning.id), approved.source, 0o644)
    return [f"{store.paths.learnings} was gone, and has its approved files again."] if lost else []


def install(store: Store, host: Host = hosts.DEFAULT) -> SettingsEdit:
    return connect(store, [host])[host]


def uninstall(store: Store) -> dict[Host, SettingsEdit]:
    with store.lock():
        connected = hosts.connected(store.paths)
        edits = {host: host.connection.remove_hooks(store) for host in connected}
        schedule.remove(store)
        for host in connected:
            host.connection.remove_commands(store)
        launcher.remove(store.paths)
        store.db.set(INSTALLED, False)
        shutil.rmtree(store.paths.connections, ignore_errors=True)
    return edits


def _disconnect(store: Store, host: Host) -> None:
    host.connection.remove_hooks(store)
    host.connection.remove_commands(store)
    (store.paths.connections / host.name).unlink()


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
