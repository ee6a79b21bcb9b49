"""The daily job that keeps disk use level: it compresses, deletes, expires and backs up."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.domain.settings import ArchiveSettings, KeepSettings, LogSettings
from plasticity.hosts import connected, transcripts
from plasticity.jobs import archive
from plasticity.jobs.model_sweep import awaiting_model
from plasticity.store import DAY, INSTALLED_AT, Store, backups, files, logs
from plasticity.store.archive import COMPRESSED, Copies, oversize
from plasticity.store.database import MetaKey
from plasticity.store.erase import PastTexts
from plasticity.store.runs import Runs

RotationAction = Literal["compress", "delete", "keep", "expire", "back up"]

_SETTINGS_BACKUPS = 10
_JUMP_DAYS = 180
_JUMPED_AT = MetaKey("clock-jumped", 0)
_WAITING = "the date has jumped by over half a year, so nothing is deleted for 7 days"


@dataclass(frozen=True)
class RotationStep:
    action: RotationAction
    path: Path
    reason: str


@dataclass
class Rotation:
    dry_run: bool
    steps: list[RotationStep] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    archive_bytes: int = 0
    alert: str = ""


def rotate(store: Store, dry_run: bool = False) -> Rotation:
    """With `dry_run`, list the same steps and take none."""
    done = Rotation(dry_run)
    with store.lock("jobs"):
        parts = (_transcripts, _lean_log, _hook_state, _past_texts, _logs, _temporaries, _backups)
        for part in (_wait,) if _clock_jumped(store, dry_run) else parts:
            try:
                part(store, done)
            except (PlasticityError, OSError) as error:
                done.problems.append(str(error))
        done.archive_bytes = Copies(store).size()
        done.alert = oversize(done.archive_bytes, store.config[ArchiveSettings])
        if not dry_run:
            if done.alert:
                store.notify("archive", f"{done.alert} See: plasticity archive")
            Runs(store).record("rotate", " ".join(done.problems[:1]))
    return done


def _clock_jumped(store: Store, dry_run: bool) -> bool:
    """A wrong clock looks like a long absence, so after either nothing is deleted for a week."""
    now, last = store.now(), Runs(store).last("rotate").at or store.db.get(INSTALLED_AT)
    if last and now - last > _JUMP_DAYS * DAY:
        if not dry_run:
            store.db.set(_JUMPED_AT, now)
            store.notify("clock", f"{_WAITING}. If the clock is wrong, put it right.")
        return True
    return 0 <= now - store.db.get(_JUMPED_AT) < 7 * DAY


def _wait(store: Store, done: Rotation) -> None:
    done.steps.append(RotationStep("keep", store.paths.state, _WAITING))


def _past_texts(store: Store, done: Rotation) -> None:
    """A retired learning's text is kept only for as long as an undo is likely."""
    past = PastTexts(store.db)
    if names := past.expired(store.now() - store.config[KeepSettings].days * DAY):
        if not done.dry_run:
            with store.lock():
                past.erase(names)
        reason = f"the text of {count(len(names), 'retired learning')}"
        done.steps.append(RotationStep("expire", store.paths.database, reason))


def processed(store: Store) -> Iterator[tuple[Path, int | None]]:
    """Each copy, with when its session was last processed, or None if some of it has not been."""
    copies = Copies(store)
    readings, waiting = copies.readings(), awaiting_model(store)
    sessions: defaultdict[str, dict[Path, int | None]] = defaultdict(dict)
    for found in transcripts.find(copies.folder):
        live, copy = copies.live_path(found.path), Path(found.path)
        reading = readings.get(live)
        session = transcripts.session_of(copy) or (reading and reading.session) or live
        sessions[session][copy] = None
        if reading and archive.is_read(found, reading) and session not in waiting:
            resumed = files.version(Path(live)) not in ((), (reading.size, reading.modified))
            sessions[session][copy] = None if resumed else reading.swept
    for parts in sessions.values():
        times = [at for at in parts.values() if at is not None]
        yield from ((copy, max(times) if len(times) == len(parts) else None) for copy in parts)


def _transcripts(store: Store, done: Rotation) -> None:
    copies, settings = Copies(store), store.config[ArchiveSettings]
    for copy, at in list(processed(store)):
        if at is None:
            done.steps.append(RotationStep("keep", copy, "not processed yet"))
            continue
        days = (store.now() - at) // DAY
        reason = f"processed {count(days, 'day')} ago"
        try:
            if days >= settings.delete_days:
                if not done.dry_run:
                    archive.remove(copies, copy)
                done.steps.append(RotationStep("delete", copy, reason))
            elif days >= settings.compress_days and copy.suffix != COMPRESSED:
                if not done.dry_run:
                    _compress(copy)
                done.steps.append(RotationStep("compress", copy, reason))
        except transcripts.UNREADABLE as error:
            done.problems.append(f"{copy} was left as it is: {error}.")
    if not done.dry_run:
        with store.db.transaction():
            for live in copies.versions():
                if not copies.readable(Path(live)):
                    copies.drop(live)


def _compress(copy: Path) -> None:
    target = copy.with_name(copy.name + COMPRESSED)
    checksum: dict[int, int] = {transcripts.zstd.CompressionParameter.checksum_flag: 1}
    with copy.open("rb") as plain, archive.writing(target, copy.stat().st_mtime_ns) as file:
        with transcripts.zstd.ZstdFile(file, "w", options=checksum) as packed:
            packed.write(b"")  # Or an empty transcript would get no frame, and not read back.
            shutil.copyfileobj(plain, packed)
        file.seek(0)
        plain.seek(0)
        with transcripts.zstd.ZstdFile(file) as unpacked:
            if len({hashlib.file_digest(f, "sha256").digest() for f in (plain, unpacked)}) > 1:
                raise OSError("its compressed copy did not read back the same")
    copy.unlink()


def _lean_log(store: Store, done: Rotation) -> None:
    with store.db.rehearsal() if done.dry_run else nullcontext():
        rows = store.lean_log.expire(store.config[LogSettings].days, store.now())
    if rows:
        reason = f"{count(rows, 'row')} of the lean log"
        done.steps.append(RotationStep("expire", store.paths.database, reason))


def _hook_state(store: Store, done: Rotation) -> None:
    before = store.now() - store.config[KeepSettings].days * DAY
    old = _older(sorted(store.paths.state.glob("sessions/*")), before)
    if not done.dry_run:
        store.firings.expire(before)  # It counts each ledger before deleting it.
    _delete(done, old, "the hook's state for an idle session")


def _logs(store: Store, done: Rotation) -> None:
    before = store.now() - store.config[KeepSettings].days * DAY
    for path in sorted(store.paths.logs.iterdir()):
        if not logs.entries(path):  # Its lines have no times, so it goes as a whole.
            _delete(done, _older([path], before), "an old log")
        elif lines := logs.expire(path, before, done.dry_run):
            done.steps.append(RotationStep("expire", path, count(lines, "old line")))


def _temporaries(store: Store, done: Rotation) -> None:
    paths = store.paths
    folders = (paths.state, paths.state / "notices", paths.connections, paths.home, paths.learnings)
    found = [path for folder in folders for path in folder.glob(files.TEMPORARY)]
    for settings in (host.settings_file(paths) for host in connected(paths)):
        found += settings.parent.glob(f".{settings.stem}{files.TEMPORARY}")
    _delete(done, _older(found, store.now() - DAY), "left by an interrupted write")


def _backups(store: Store, done: Rotation) -> None:
    kept, keep = backups.Backups(store.paths), store.config[KeepSettings]
    today = kept.daily(store.now())
    if better := kept.outranks(store.db):
        done.steps.append(RotationStep("keep", better, "it has decisions, and the database none"))
        return
    if not done.dry_run:
        kept.take(store.db, store.now())
    done.steps.append(RotationStep("back up", today, "the database"))
    earlier = [path for path in kept.matching(backups.DAILY) if path != today]
    surplus = [
        *earlier[keep.backups - 1 :],
        *kept.matching(backups.BEFORE_MIGRATION)[keep.backups :],
        *kept.matching("settings.[0-9]*.json")[_SETTINGS_BACKUPS:],
        *_older(kept.matching("*.tmp"), store.now() - DAY),
    ]
    _delete(done, surplus, "an old backup")


def _older(paths: list[Path], before: int) -> list[Path]:
    return [path for path in paths if path.is_file() and path.stat().st_mtime < before]


def _delete(done: Rotation, paths: list[Path], reason: str) -> None:
    for path in paths:
        if not done.dry_run:
            path.unlink(missing_ok=True)
        done.steps.append(RotationStep("delete", path, reason))
