"""Reads transcripts in chunks, and runs the detectors that need no database."""

import gc
import os
import pickle
import subprocess
import sys
from bisect import bisect_left
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import NamedTuple

from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.session import Cursor
from plasticity.hosts import transcripts
from plasticity.hosts.host import Transcript
from plasticity.learn import corrections, errors, fixes
from plasticity.learn.drafts import Place, key_of
from plasticity.learn.projects import project_of

_LENGTH = 2000  # Events held at once, which bounds memory on a huge transcript.
_OVERLAP = 12  # Events that come again with the next chunk, as context.
_PARALLEL_FROM = 50_000_000  # Bytes. Starting one costs as much as reading about half of these.
_PIPE_SIZE = 1 << 20  # Where the system lets us choose.
_AHEAD = 32  # Chunks that may wait for room in the pipe.
_OBJECTS_BEFORE_COLLECTING = 20_000
_COMMAND = (sys.executable, "-I", "-c", f"from {__name__} import _serve; _serve()")


class ChangedTranscript(NamedTuple):
    """A transcript with something new, and where the last sweep stopped in it."""

    found: transcripts.Found
    cursor: Cursor | None


class Detected(NamedTuple):
    corrections: dict[str, Candidate]
    """By the uuid of the turn."""
    gotchas: list[Candidate]


@dataclass
class Chunk:
    """Events in order, and what the reader knew of their transcript by the last of them."""

    found: transcripts.Found
    events: list[Event]
    session: str
    folder: str
    has_main: bool
    attended: bool
    times: tuple[int, int]
    skipped_lines: int
    cursor: Cursor
    last: bool
    """Whether its transcript ends here. Only then do `skipped_lines` and `cursor` hold."""
    calls: dict[int, tuple[Call, str]]
    """By key, each with its error line."""
    _detected: dict[tuple[Place, bool], Detected] = field(default_factory=dict)

    def turns(self, headless: bool) -> list[Turn]:
        return [e for e in self.events if isinstance(e, Turn) and (e.attended or headless)]

    def learnable(self, headless: bool) -> list[tuple[Call, str]]:
        return [pair for pair in self.calls.values() if pair[0].attended or headless]

    def detected(self, place: Place, headless: bool) -> Detected:
        """Cached, so that the reading process can work it out for the likeliest place."""
        if (place, headless) not in self._detected:
            self._detected[place, headless] = Detected(
                dict(corrections.detect_all(self.events, self.turns(headless), place)),
                list(fixes.detect(self.learnable(headless), place)),
            )
        return self._detected[place, headless]


def read(changed: Iterable[ChangedTranscript]) -> Iterator[Chunk | None]:
    """Each transcript ends with its `last` chunk, or with None if it could not be read."""
    for found, cursor in changed:
        try:
            yield from _chunks(found, transcripts.read(Path(found.path), cursor))
        except transcripts.UNREADABLE:
            yield None


def _chunks(found: transcripts.Found, reader: Transcript) -> Iterator[Chunk]:
    stream, last = iter(reader), False
    events: list[Event] = []
    while not last:
        more = list(islice(stream, _LENGTH))
        events, last = events[-_OVERLAP:] + more, len(more) < _LENGTH
        yield Chunk(
            found,
            events,
            reader.session,
            reader.folder,
            reader.has_main,
            reader.attended,
            (int(reader.started), int(reader.ended)),
            reader.skipped_lines,
            reader.cursor._replace(size=found.size, modified=found.modified),
            last,
            {key_of(e.id): (e, errors.error_line(e)) for e in events if isinstance(e, Call)},
        )


def read_in_parallel(
    changed: Sequence[ChangedTranscript], machine: str, headless: bool
) -> Generator[Chunk | None, None, None]:
    """Like `read`, but a second process does the work of a long sweep. Close it to end that.

    The process writes nothing and decides nothing, so the result is the same without it.
    """
    done = 0
    unread = sum(found.size - (cursor.offset if cursor else 0) for found, cursor in changed)
    if unread >= _PARALLEL_FROM and (os.cpu_count() or 1) > 1:
        # If the process dies, its last transcript is read again, which adds nothing twice.
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            for chunk in _with_process(changed, machine, headless):
                done += chunk is None or chunk.last
                yield chunk
    yield from read(changed[done:])


def _with_process(
    changed: Sequence[ChangedTranscript], machine: str, headless: bool
) -> Iterator[Chunk | None]:
    """The first few are read here while it starts."""
    first = bisect_left([*accumulate(found.size for found, _ in changed)], _PARALLEL_FROM // 6)
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        _COMMAND, stdin=pipe, stdout=pipe, stderr=quiet, pipesize=_PIPE_SIZE
    ) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                pickle.dump((changed[first:], machine, headless), child.stdin)
            yield from read(changed[:first])
            while True:
                yield pickle.load(child.stdout)
        finally:
            child.kill()


def _serve() -> None:
    changed, machine, headless = pickle.load(sys.stdin.buffer)
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    project, unsent = cache(project_of), Queue[bytes](_AHEAD)
    Thread(target=_send_all, args=(unsent,), daemon=True).start()
    for chunk in read(changed):
        # Until the pipe is full the sweep has time to spare, and runs the detectors itself.
        if chunk and unsent.qsize() > 1:
            chunk.detected(Place(chunk.session, project(chunk.folder).id, machine), headless)
        unsent.put(pickle.dumps(chunk))
    unsent.join()


def _send_all(unsent: Queue[bytes]) -> None:
    with suppress(OSError):
        while True:
            _send(unsent.get())
            unsent.task_done()
    os._exit(1)  # The sweep is gone.


def _send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.flush()
