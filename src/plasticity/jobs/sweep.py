"""Reads what is new in the transcripts."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from plasticity.domain import PlasticityError
from plasticity.domain.settings import LearnSettings, LogSettings
from plasticity.features import installed
from plasticity.hosts import transcripts
from plasticity.hosts.host import Host
from plasticity.jobs import continuity
from plasticity.jobs.archive import archive, follow_moves, read_orphans
from plasticity.learn.intake import Counts, Intake, Listener
from plasticity.learn.projects import merge_duplicates
from plasticity.learn.reading import ChangedTranscript, read_in_parallel
from plasticity.store import DAY, SWEPT_AT, Progress, Store
from plasticity.store.database import MetaKey

_UNLISTED_DAYS = 120
_COMMIT_SECONDS = 1.0  # The longest that another writer waits for a sweep.
_EXCLUSIONS = MetaKey("exclusions", "")


def sweep(
    store: Store,
    root: Path | None = None,
    days: int | None = None,
    progress: Progress | None = None,
    hosts: Sequence[Host] = (),
) -> Counts:
    """Read `root`, or the owner's own history, as far back as `days` if that is given.

    With `hosts` it reads theirs, whether or not they are connected, and leaves the archive alone.
    """
    if root and not root.is_dir():
        raise PlasticityError(f"{root} is not a folder. Give one that holds transcripts.")
    with store.lock("jobs"):
        if root is None and not hosts:
            follow_moves(store)
            archive(store)
        with store.progress_of("Reading sessions") as usual:
            intake = read_new(store, root, days, progress or usual, hosts)
        with store.db.transaction():
            if intake.sessions or store.now() // DAY != store.db.get(SWEPT_AT) // DAY:
                merge_duplicates(store)
            intake.counts.candidates = store.list_ready()
            if store.now() // DAY != store.db.get(SWEPT_AT) // DAY:
                store.lean_log.expire(store.config[LogSettings].days, store.now())
                store.candidates.expire_unlisted(store.now() - _UNLISTED_DAYS * DAY)
            store.db.set(SWEPT_AT, store.now())
        continuity.after_sweep(store, intake.sessions)
        for feature in installed():
            feature.after_sweep(store)
    return intake.counts


def listeners() -> Sequence[Listener]:
    return [feature.watch for feature in installed() if feature.watch]


def read_new(
    store: Store,
    root: Path | None,
    days: int | None,
    progress: Progress,
    hosts: Sequence[Host] = (),
) -> Intake:
    exclusions = repr(store.config[LearnSettings].exclude)
    if store.db.get(_EXCLUSIONS) != exclusions:
        store.sessions.reconsider_excluded()
        store.db.set(_EXCLUSIONS, exclusions)
    cursors, intake = store.sessions.cursors(), Intake(store, listeners())
    oldest = 0 if days is None else (store.now() - days * DAY) * 10**9
    pending = [
        ChangedTranscript(found, cursors.get(found.path))
        for found in (
            transcripts.find(root.resolve()) if root else transcripts.history(store.paths, hosts)
        )
        if found.modified >= oldest and cursors.get(found.path, ())[:2] != found[1:]
    ]
    store.db.expect_many_writes()
    sizes = deque(unread.found.size for unread in pending)
    done, total = 0, sum(sizes)
    headless, details = store.config[LearnSettings].headless, store.config[LogSettings].details
    with closing(read_in_parallel(pending, store.machine, headless, details)) as chunks:
        while sizes:
            deadline = time.monotonic() + _COMMIT_SECONDS
            with store.db.transaction():
                while sizes and time.monotonic() < deadline:
                    intake.read(chunks)
                    done += sizes.popleft()
            progress(done, total)
    if root is None and not hosts:
        read_orphans(store, intake)
    return intake
