"""Copies of the database, and going back to one."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.store import INSTALLED, Store, files
from plasticity.store.database import Database

DAILY = "daily-*.db"
BEFORE_MIGRATION = "before-migration-*.db"
SET_ASIDE = "set-aside-*"
LOST = "The database has no record of this installation, so it was lost or emptied."
AFTER_LOSS = "plasticity restore, or to start again: plasticity init"


class Backups:
    def __init__(self, paths: Paths) -> None:
        self._database = paths.database
        self.folder = paths.state / "backups"

    def matching(self, pattern: str) -> list[Path]:
        """Newest first."""
        found = self.folder.glob(pattern)
        return sorted(found, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)

    def daily(self, now: int) -> Path:
        return self.folder / time.strftime("daily-%Y-%m-%d.db", time.localtime(now))

    def take(self, db: Database, now: int) -> None:
        if damage := db.damage():  # Or the good copies would be rotated out within days.
            raise PlasticityError(
                f"The database is damaged ({damage}), so it was not backed up. "
                "To go back to the newest backup, run: plasticity restore"
            )
        db.copy_to(self.daily(now))

    def renew(self, db: Database, now: int) -> None:
        """Replace every copy with one of the database as it is now."""
        old = [*self.folder.glob("*.db"), *self.folder.glob(SET_ASIDE), *self.folder.glob("*.tmp")]
        if old:
            self.take(db, now)
        for path in set(old) - {self.daily(now)}:
            path.unlink()

    def newest_intact(self) -> Path | None:
        return next(filter(_is_intact, self.matching("*.db")), None)

    def restore(self, backup: Path | None) -> Path:
        """Put `backup` in the database's place, or nothing. Returns where the database went."""
        aside = files.private_folder(self.folder) / f"set-aside-{time.time_ns()}.sqlite"
        for suffix in ("-wal", "-shm", ""):  # A log that stayed would be replayed into the backup.
            if (part := Path(f"{self._database}{suffix}")).exists():
                shutil.move(part, f"{aside}{suffix}")
        if backup:
            files.replace(self._database, backup.read_bytes())
            with closing(sqlite3.connect(self._database, factory=Database)) as db:
                db.execute("PRAGMA journal_mode = WAL")
        return aside


def database_was_lost(store: Store) -> bool:
    """The hook's code is in the state folder, but the database knows of no `init`."""
    return not store.db.get(INSTALLED) and (store.paths.state / "runtime").exists()


def _is_intact(path: Path) -> bool:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, factory=Database)) as db:
        return path.stat().st_size > 0 and not db.damage()
