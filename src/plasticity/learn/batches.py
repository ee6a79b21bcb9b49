"""Reads transcripts as stretches of events, with all that can be told without the database."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.session import Cursor
from plasticity.hosts.claude import layout
from plasticity.hosts.claude.reader import Reader
from plasticity.learn import errors, gotchas, turns
from plasticity.learn.drafts import Place
from plasticity.learn.observations import key_of

_LENGTH = 2000  # Events held at once, which bounds memory on a huge transcript.
_OVERLAP = 12  # Events that come again with the next stretch, as context.


class Unread(NamedTuple):
    """A transcript with something new, and where the last sweep stopped in it."""

    found: layout.Found
    cursor: Cursor | None


class Detected(NamedTuple):
    corrections: dict[str, Candidate]
    """By the uuid of the turn."""
    gotchas: list[Candidate]


@dataclass
class Stretch:
    """Events in order, and what the reader knew of their transcript by the last of them."""

    found: layout.Found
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
        return [each for each in self.calls.values() if each[0].attended or headless]

    def detected(self, place: Place, headless: bool) -> Detected:
        """Remembered, so that it can be worked out ahead, for the likeliest place."""
        if (place, headless) not in self._detected:
            self._detected[place, headless] = Detected(
                dict(turns.corrections_among(self.events, self.turns(headless), place)),
                list(gotchas.detect(self.learnable(headless), place)),
            )
        return self._detected[place, headless]


def read(transcripts: Iterable[Unread]) -> Iterator[Stretch | None]:
    """Each transcript ends with its `last` stretch, or with None if it could not be read."""
    for found, cursor in transcripts:
        try:
            yield from _stretches(found, Reader(Path(found.path), cursor))
        except layout.UNREADABLE:
            yield None


def _stretches(found: layout.Found, reader: Reader) -> Iterator[Stretch]:
    stream, last = iter(reader), False
    events: list[Event] = []
    while not last:
        more = list(islice(stream, _LENGTH))
        events, last = events[-_OVERLAP:] + more, len(more) < _LENGTH
        yield Stretch(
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
