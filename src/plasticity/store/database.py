"""Opens the database and brings it to this version's schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, cast

import msgspec

from plasticity.domain import PlasticityError
from plasticity.store import files

MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_SECONDS = 600
_OLDEST_SQLITE = (3, 35)  # For RETURNING, and ON CONFLICT with no columns.


Value = TypeVar("Value")
Freshness = Literal["", "stale", "building", "fresh"]
"""The state of a file that is compiled from the database."""


class MetaKey(Generic[Value]):
    """A typed key for a single value in the `meta` table.

    Text is stored as it is, true as `yes`, and the rest as JSON. No text means `default`.
    """

    def __init__(self, name: str, default: Value, json_type: Any = int) -> None:
        self.name, self._default, self._json_type = name, default, json_type

    def encode(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, bool) or value is None:
            return "yes" if value else ""
        return msgspec.json.encode(value).decode()

    def decode(self, stored: str) -> Value:
        if isinstance(self._default, str | bool):
            return cast(Value, type(self._default)(stored))
        text = stored or msgspec.json.encode(self._default)  # So that no list is shared.
        return cast(Value, msgspec.json.decode(text, type=self._json_type))


class Database(sqlite3.Connection):
    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Nested uses join the outer one."""
        if self.in_transaction:
            yield
            return
        # Taking the write lock now means waiting for another writer, not failing halfway.
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.commit()
        except BaseException:
            self.rollback()
            raise

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """A transaction that is always taken back, to see what it would do."""
        with self.transaction():
            yield
            self.rollback()

    def version(self) -> tuple[int, int] | None:
        """Changes with each write by any process. None in a transaction, which may be undone."""
        if self.in_transaction:
            return None
        return self.execute("PRAGMA data_version").fetchone()[0], self.total_changes

    def expect_many_writes(self) -> None:
        """Keys are hashes, so a long sweep touches pages all over. Keep up to 64 MB of them."""
        self.execute("PRAGMA cache_size = -64000")
        # Each commit logs most of them again, and each checkpoint waits for the disk.
        self.execute("PRAGMA wal_autocheckpoint = 8000")

    def empty_log(self) -> None:
        """Leave no deleted text in the write-ahead log. It waits for no other process."""
        if not self.in_transaction:
            self.execute("PRAGMA busy_timeout = 0")
            self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def damage(self) -> str:
        """The first fault that SQLite finds in the file, or nothing."""
        try:
            (found,) = self.execute("PRAGMA integrity_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            return str(error)
        return "" if found == "ok" else " ".join(found.split())

    def get(self, key: MetaKey[Value]) -> Value:
        row = self.execute("SELECT value FROM meta WHERE key = ?", (key.name,)).fetchone()
        return key.decode(row[0] if row else "")

    def set(self, key: MetaKey[Value], value: Value) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key.name, key.encode(value)))

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while another process writes."""
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with files.replacing(path) as temporary, closing(sqlite3.connect(temporary)) as copy:
            self.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # So that it stays one file.


class Table:
    """The queries about one noun."""

    def __init__(self, db: Database) -> None:
        self.db = db


def connect(path: Path) -> Database:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise PlasticityError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Plasticity needs 3.35 or later. "
            "In your clone, reinstall it on another: uv tool install --force --managed-python ."
        )
    if not path.exists():
        path.touch(0o600)
    db = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, factory=Database)
    try:
        scripts = {int(script.name[:3]): script for script in sorted(MIGRATIONS.glob("*.sql"))}
        if _version(db) > max(scripts):
            raise PlasticityError(
                f"{path} is from a newer Plasticity, and was left as it is. Upgrade Plasticity."
            )
        if _version(db) < max(scripts):
            _migrate(db, path, scripts)
        # Deleted rows are overwritten, so that `forget` leaves no text in free pages.
        db.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )
    except BaseException:
        db.close()
        raise
    return db


def is_corruption(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_bug(error: sqlite3.Error) -> bool:
    """Whether the fault is in our own SQL, so that the traceback is the report."""
    return isinstance(error, (sqlite3.ProgrammingError, sqlite3.IntegrityError))


def explain(error: sqlite3.Error, path: Path) -> str:
    """What the owner should do about a database error."""
    if is_corruption(error):
        return (
            f"The database {path} is corrupt, and was left as it is. To set it aside and go back "
            "to the newest backup, run: plasticity restore"
        )
    return f"The database {path} could not be used: {error}. Check its disk and permissions."


def _version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: Database, path: Path, scripts: dict[int, Path]) -> None:
    from filelock import FileLock

    with FileLock(path.with_name("migration.lock"), mode=0o600):
        version = _version(db)  # Another process may have migrated while this one waited.
        pending = [script for number, script in scripts.items() if number > version]
        if version and pending:
            db.copy_to(path.with_name("backups") / f"before-migration-from-{version}.db")
        db.execute("PRAGMA journal_mode = WAL")
        body = "\n".join(script.read_text(encoding="utf-8") for script in pending)
        db.executescript(f"BEGIN; {body}\nPRAGMA user_version = {max(scripts)}; COMMIT")
