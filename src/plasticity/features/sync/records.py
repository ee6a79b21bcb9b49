"""What machines write to one another. Each field is bounded, as the reader trusts none of it."""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from plasticity.domain.candidate import Candidate
from plasticity.domain.learning import Record
from plasticity.domain.lesson import Lesson

FORMAT = 1

MachineId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Name = Annotated[str, Meta(max_length=200)]
Line = Annotated[str, Meta(max_length=2000)]
Count = Annotated[int, Meta(ge=0, le=2**40)]

Rollup = tuple[Count, Name, Name, Name, Count, Count, Count]
"""Day, tool, program, agent type, calls, errors, milliseconds."""
ErrorRollup = tuple[Count, Name, Name, Line, Count, Count]
"""Day, tool, program, signature, errors, milliseconds."""


class SessionTotals(Record, frozen=True):
    """Totals and not increments, so that they can arrive twice and in any order."""

    id: Name
    project: Name
    attended: bool
    has_main: bool
    started: Count
    ended: Count
    owner_turns: Count
    corrections: Count
    rollups: tuple[Rollup, ...] = ()
    errors: tuple[ErrorRollup, ...] = ()


class SpokeBatch(Record, frozen=True, tag="Batch"):
    """From a spoke: what it has found since its last batch."""

    name: Name
    projects: dict[Name, Name] = {}  # noqa: RUF012 - msgspec copies it
    sessions: tuple[SessionTotals, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    lessons: tuple[Lesson, ...] = ()
    forgotten: tuple[Name, ...] = ()


class Acknowledgment(Record, frozen=True, tag=True):
    """From the hub: the batches, still in one spoke's outbox, that it has ingested."""

    spoke: MachineId
    batches: tuple[Name, ...] = ()


class Offer(Record, frozen=True):
    """A change that the owner approved on a spoke, for the hub to propose."""

    id: Name
    name: Name
    source: str | None
    """The learning's file, or None to retire it."""
    replaces: bool = False
    """It changes the hub's learning of that name."""


class MachineStatus(Record, frozen=True, tag="Status"):
    """From every machine: how it stands now."""

    name: Name
    serial: Count = 0
    """Rises, so that an older copy is ignored."""
    at: Count = 0
    os: Name = ""
    generation: Count = 0
    checks: Annotated[dict[Name, Name], Meta(max_length=200)] = {}  # noqa: RUF012
    """The status of each of its doctor's checks. Their messages hold local paths."""
    fired: dict[Line, Count] = {}  # noqa: RUF012 - msgspec copies it
    """The day on which each learning last fired there, so that the hub does not call it stale."""
    offers: Annotated[tuple[Offer, ...], Meta(max_length=2000)] = ()


class Rejection(Record, frozen=True):
    """Enough of a rejected proposal for the next hub not to ask again."""

    key: Line
    source: Name
    candidates: tuple[Name, ...] = ()
    sessions: Count = 0


class Bundle(Record, frozen=True, tag=True):
    """From the hub: all that is in force. An item is `learnings/<id>.md` or a grown file's path."""

    name: Name
    generation: Count = 0
    items: dict[Line, str] = {}  # noqa: RUF012 - msgspec copies it
    retired: tuple[Line, ...] = ()
    confidence: dict[Line, float] = {}  # noqa: RUF012 - msgspec copies it
    projects: dict[Name, Name] = {}  # noqa: RUF012 - msgspec copies it
    accepted: tuple[Name, ...] = ()
    """The offers that were approved on the hub, perhaps in other words or under another id."""
    removed: tuple[MachineId, ...] = ()
    successor: MachineId | None = None
    """Set in a hub's last bundle."""
    rejections: tuple[Rejection, ...] = ()


@dataclass
class SyncReport:
    """What one exchange did."""

    role: str = ""
    generation: int = 0
    sent: int = 0
    acknowledged: int = 0
    ingested: int = 0
    violations: int = 0
    applied: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    """Files that have not arrived whole."""
    problems: list[str] = field(default_factory=list)
    error: str = ""
    """Why the exchange stopped, if it did."""
