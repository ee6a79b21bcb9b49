"""Checks the database, its backups, and who can read the state folder."""

import os
import sqlite3
import stat
import sys
from pathlib import Path

from plasticity.domain.describe import listed
from plasticity.domain.health import FIX, Diagnosis
from plasticity.store.backups import Backups
from plasticity.store.meta import SCHEDULED_AT
from plasticity.store.paths import Paths
from plasticity.store.runs import Runs
from plasticity.store.store import DAY, Store

RESTORE = "plasticity restore"
_BACKUP_DAYS = 3


def database(store: Store) -> Diagnosis:
    if damage := store.db.damage():
        return Diagnosis("fail", f"{store.paths.database} is corrupt: {damage}.", RESTORE)
    return Diagnosis("pass", f"It is sound (SQLite {sqlite3.sqlite_version}).")


def backups(store: Store) -> Diagnosis:
    if not Runs(store).scheduler:
        return Diagnosis("skip", "Background jobs are off; `plasticity rotate` takes a backup.")
    newest = Backups(store.paths).newest_intact()
    since = newest.stat().st_mtime if newest else store.db.get(SCHEDULED_AT)
    if store.now() - since > _BACKUP_DAYS * DAY:
        problem = f"There is no sound backup from the last {_BACKUP_DAYS} days."
        return Diagnosis("warn", problem, "plasticity rotate")
    return Diagnosis("pass", f"The newest is {newest}." if newest else "The first is not due yet.")


def modes(store: Store) -> Diagnosis:
    if sys.platform == "win32":
        return Diagnosis("skip", "Windows has no file modes.")
    if exposed := _exposed(store.paths):
        return Diagnosis("fail", f"Not owner-only: {listed([str(each) for each in exposed])}", FIX)
    return Diagnosis("pass", f"{store.paths.state} is owner-only.")


def close_to_others(paths: Paths) -> None:
    for path in _exposed(paths):
        path.chmod(stat.S_IMODE(path.stat().st_mode) & 0o700)


def _exposed(paths: Paths) -> list[Path]:
    """The state folder, and what in it holds session text or keys."""
    patterns = ("plasticity.db*", "snapshot", "archive", "archive/**/*", "backups/*", "keys/*")
    private = [paths.state, *(path for glob in patterns for path in paths.state.glob(glob))]
    return [path for path in private if os.path.exists(path) and path.stat().st_mode & 0o077]
