"""A store for `uninstall`, which must work when the settings or the database do not."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plasticity import features
from plasticity.domain.errors import PlasticityError
from plasticity.store.paths import Paths
from plasticity.store.store import Store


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
