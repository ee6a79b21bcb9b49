"""Reads transcripts in chunks, and runs the detectors that need no database."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from plasticity import workers
from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.session import Cursor, Observation
from plasticity.hosts import transcripts
from plasticity.hosts.host import Transcript
from plasticity.learn import corrections, errors, fixes, habits
from plasticity.learn.drafts import Place, key_of, program_of
from plasticity.learn.projects import project_of
from plasticity.runtime.action import CHANGE, READ
from plasticity.safety.redact import excerpt

_LENGTH = 2000  # Events held at once, which bounds memory on a huge transcript.
_OVERLAP = 12  # Events that come again with the next chunk, as context.
_MOST_PROCESSES = 4  # More would wait for the one that writes.
_project_of = cache(project_of)


class ChangedTranscript(NamedTuple):
    """A transcript with something new, and where the last sweep stopped in it."""

    found: transcripts.Found
    cursor: Cursor | None


class Detected(NamedTuple):
    corrections: list[tuple[str, Candidate]]
    """Each with the uuid of its turn."""
    habits: list[habits.Sighted]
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
    detections: dict[tuple[Place, bool], Detected] = field(default_factory=dict)
    _observations: dict[int, Observation] = field(default_factory=dict)

    def turns(self, headless: bool) -> list[Turn]:
        return [e for e in self.events if isinstance(e, Turn) and (e.attended or headless)]

    def learnable(self, headless: bool) -> list[tuple[Call, str]]:
        return [pair for pair in self.calls.values() if pair[0].attended or headless]

    def detected(self, place: Place, headless: bool) -> Detected:
        """Cached, so that a worker can work it out for the likeliest place."""
        if (place, headless) not in self.detections:
            _detect([(self, place)], headless)
        return self.detections[place, headless]

    def observations(self, keys: Iterable[int], details: bool) -> list[Observation]:
        """The log's rows for these calls. Cached, so that a worker can make them."""
        rows, made = [], self._observations
        for key in keys:
            call, line = self.calls[key]
            # A patch of several files is one row. A script's commands have one each, for rates.
            if call.command or not call.part_of:
                if key not in made:
                    made[key] = _observation(call, key, line, details)
                rows.append(made[key])
        return rows


# In both, the number is a transcript's place in the sweep.
_Bundle = Sequence[tuple[int, ChangedTranscript]]
_Group = list[tuple[int, Chunk | None]]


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
    changed: Sequence[ChangedTranscript], machine: str, headless: bool, details: bool
) -> Generator[Chunk | None, None, None]:
    """Like `read`, but other processes share the work of a long sweep. Close it to end them.

    If one dies, the start of a transcript may come twice, which adds nothing twice.
    """
    sizes = [max(found.size - (cursor.offset if cursor else 0), 0) for found, cursor in changed]
    work = partial(_prepared, machine, headless, details)
    bundles, ended = workers.bundled([*enumerate(changed)], sizes), 0
    with closing(workers.share(work, *bundles, _MOST_PROCESSES)) as groups:
        for number, chunk in chain.from_iterable(groups):
            if number >= ended:  # A bundle that is done again starts from its first transcript.
                ended = number + (chunk is None or chunk.last)
                yield chunk


def _groups(bundle: _Bundle) -> Iterator[_Group]:
    """Mostly one. A transcript may be far longer than measured, as a compressed one is."""
    group: _Group = []
    held = 0
    for number, changed in bundle:
        for chunk in read([changed]):
            group.append((number, chunk))
            held += len(chunk.events) if chunk else 0
            if held >= _LENGTH:
                yield group
                group, held = [], 0
    if group:
        yield group


def _prepared(machine: str, headless: bool, details: bool, bundle: _Bundle) -> Iterator[_Group]:
    """Each step is taken for a whole group, which is quicker, as its code stays in the cache."""
    for group in _groups(bundle):
        chunks = [chunk for _, chunk in group if chunk]
        places = [Place(chunk.session, _project_of(chunk.folder).id, machine) for chunk in chunks]
        _detect([*zip(chunks, places, strict=True)], headless)
        for chunk in chunks:
            chunk.observations(chunk.calls, details)
            _drop_file_texts(chunk)
        yield group


def _drop_file_texts(chunk: Chunk) -> None:
    """They are half of what a worker would send, and nothing but the log's details reads them."""
    for call, _ in chunk.calls.values():
        if call.kind in (READ, CHANGE) and not call.is_error:
            call.output = ""


def _detect(placed: Sequence[tuple[Chunk, Place]], headless: bool) -> None:
    """Fill in each chunk's `detections` for its place."""
    said = [(chunk.events, chunk.turns(headless), place) for chunk, place in placed]
    corrected = [list(corrections.detect_all(*arguments)) for arguments in said]
    sighted = [list(habits.detect(*arguments)) for arguments in said]
    fixed = [list(fixes.detect(chunk.learnable(headless), place)) for chunk, place in placed]
    for (chunk, place), found in zip(placed, map(Detected, corrected, sighted, fixed), strict=True):
        chunk.detections[place, headless] = found


def _observation(call: Call, key: int, error_line: str, details: bool) -> Observation:
    """A tool call as one row of the lean log."""
    shown = ""
    if details:
        key_input = call.command or call.path or str(call.input.get("pattern") or "")
        shown = f"{excerpt(key_input, 200)}\n{excerpt(call.output, 200)}"
    return Observation(
        key,
        int(call.at),
        call.tool[:80],
        program_of(call.command) if call.command else "",
        call.agent_type[:60],
        call.answered,
        bool(error_line),
        call.millis,
        errors.signature(error_line) if error_line else "",
        shown,
    )
