"""The store that a command works on."""

import click

from plasticity.app import home
from plasticity.app.home import current_folder, resolve_scope
from plasticity.store.paths import Paths
from plasticity.store.store import Store

__all__ = ["current_folder", "open_store", "resolve_scope"]


def open_store(paths: Paths | None = None) -> Store:
    """Open it until the command ends, after following any upgrade."""
    store = home.open_store(paths)
    click.get_current_context().call_on_close(store.close)
    home.follow_upgrade(store)
    home.note_checkout(store)
    return store
