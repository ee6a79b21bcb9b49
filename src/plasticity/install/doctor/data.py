"""Checks what is stored: the approvals, the database, its backups, and who can read them."""

import os
import sqlite3
import stat
import sys
from pathlib import Path

from plasticity.domain import budget
from plasticity.domain.describe import count, listed
from plasticity.domain.health import FIX, Diagnosis
from plasticity.domain.paths import Paths
from plasticity.review.publish import compile_snapshot
from plasticity.runtime.snapshot import Snapshot
from plasticity.store import DAY, SCHEDULED_AT, Store
from plasticity.store.backups import Backups, database_was_lost
from plasticity.store.runs import Runs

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
    patterns = ("plasticity.db*", "snapshot*", "archive", "archive/**/*", "backups/*", "keys/*")
    private = [paths.state, *(path for glob in patterns for path in paths.state.glob(glob))]
    return [path for path in private if os.path.exists(path) and path.stat().st_mode & 0o077]


_NEARLY_FULL = 0.9


def snapshot(store: Store) -> Diagnosis:
    with store.lock():  # Or an approval in progress would look like a mismatch.
        try:
            live = Snapshot(store.paths.snapshot.read_bytes()).entries()
        except (OSError, ValueError, EOFError, TypeError, AttributeError):
            problem = "The snapshot is missing or damaged."
            return Diagnosis("fail", problem, FIX)
        if live != Snapshot(compile_snapshot(store)).entries():
            return Diagnosis("fail", "The snapshot does not match the approvals and settings.", FIX)
    return Diagnosis("pass", f"It matches {count(store.learnings.count(), 'approval')}.")


def learning_files(store: Store) -> Diagnosis:
    if database_was_lost(store):
        return Diagnosis("skip", "There is no record of approvals to compare them with.")
    approved = {
        f"{approval.learning.id}.md": approval.source.encode() for approval in store.learnings.all()
    }
    if approved and not store.paths.learnings.is_dir():
        return Diagnosis("fail", f"{store.paths.learnings} is gone, so nothing is delivered.", FIX)
    rejected = {f"{proposal.id}.md" for proposal in store.proposals.rejected()}
    problems = []
    for path in sorted(store.paths.learnings.glob("[!.]*")):
        source = approved.pop(path.name, None)
        if source is None and path.name in rejected:
            problems.append(f"{path.name} was rejected, and is not delivered: delete or change it")
        elif source is None:
            problems.append(f"{path.name} is not approved, and is not delivered")
        elif not path.is_file() or path.read_bytes() != source:
            problems.append(f"{path.name} was edited, and its approved text is still in force")
    problems += [f"{name} is gone, and is not delivered" for name in approved]
    if problems:
        return Diagnosis("warn", listed(problems), "plasticity review")
    return Diagnosis("pass", "Every learning file is as it was approved.")


def always_on(store: Store) -> Diagnosis:
    used = budget.used(approval.learning for approval in store.in_force())
    message = f"{used:,} of {budget.LIMIT:,} characters."
    if used < budget.LIMIT * _NEARLY_FULL:
        return Diagnosis("pass", message)
    return Diagnosis("fail" if used > budget.LIMIT else "warn", message, "plasticity retire ID")
