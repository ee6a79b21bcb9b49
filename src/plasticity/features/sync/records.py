"""What machines write to one another, each field of it bounded, and the tables that keep it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

from plasticity.domain.candidate import Candidate
from plasticity.domain.learning import Record
from plasticity.domain.lesson import Lesson
from plasticity.store.database import MetaKey, Table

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


Role = Literal["hub", "spoke", ""]
_ROLE = MetaKey("sync-role", "")
_FOLDER = MetaKey("sync-folder", "")
_HUB = MetaKey("sync-hub", "")
_BUNDLE = MetaKey[Bundle | None]("sync-bundle", None, Bundle | None)
_PROBLEMS = MetaKey[list[str]]("sync-problems", [], list[str])
_SENDER = "FROM sessions LEFT JOIN foreign_sessions ON session = number WHERE id = ?"
_decode = msgspec.json.Decoder(MachineStatus).decode


class Membership(Table):
    """This machine's role, its shared folder and the bundle that it holds."""

    @property
    def role(self) -> str:
        return self.db.get(_ROLE)

    @property
    def folder(self) -> Path:
        return Path(self.db.get(_FOLDER))

    @property
    def hub(self) -> str:
        """The id of the hub that the owner confirmed, or of its successor."""
        return self.db.get(_HUB)

    def enter(self, role: Role, folder: Path, hub: str) -> None:
        with self.db.transaction():
            self.db.set(_ROLE, role)
            self.db.set(_FOLDER, str(folder))
            self.db.set(_HUB, hub)
            if role != "spoke":
                self.db.execute("DELETE FROM outbox")
                self.db.execute("DELETE FROM unsent")

    def leave(self) -> None:
        with self.db.transaction():
            self.enter("", Path(), "")
            self.forget_items()
            self.db.execute("DELETE FROM spokes")
            self.db.set(_BUNDLE, None)

    @property
    def bundle(self) -> Bundle:
        """The last one that was published or accepted."""
        return self.db.get(_BUNDLE) or Bundle(name="")

    def keep(self, bundle: Bundle) -> None:
        self.db.set(_BUNDLE, bundle)

    def publish(self, bundle: Bundle) -> None:
        with self.db.transaction():
            self.keep(bundle)
            self.record_items({**dict.fromkeys(bundle.retired), **bundle.items})

    def items(self) -> dict[str, str | None]:
        """Each item as it was last published here or taken from the hub. None if retired."""
        return dict(self.db.execute("SELECT item, content FROM bundled"))

    def record_items(self, items: dict[str, str | None]) -> None:
        with self.db.transaction():
            self.db.executemany("INSERT OR REPLACE INTO bundled VALUES (?, ?)", items.items())

    def forget_items(self) -> None:
        self.db.execute("DELETE FROM bundled")

    @property
    def problems(self) -> list[str]:
        """What the last exchange could not do."""
        return self.db.get(_PROBLEMS)

    def record_problems(self, problems: list[str]) -> None:
        if problems != self.problems:
            self.db.set(_PROBLEMS, problems)


class Spoke(NamedTuple):
    id: str
    name: str
    status: MachineStatus
    seen: str = ""
    removed: bool = False
    batches: int = 0
    violations: int = 0
    violation: str = ""
    violated: int = 0


class Spokes(Table):
    """The hub's record of its spokes, and of what they have sent."""

    def all(self) -> list[Spoke]:
        """Removed ones too."""
        rows = self.db.execute("SELECT * FROM spokes ORDER BY name")
        return [Spoke(row[0], row[1], _decode(row[2]), *row[3:]) for row in rows]

    def fired(self) -> dict[str, int]:
        """The last day on which each learning fired on any spoke."""
        query = "SELECT key, max(value) FROM spokes, json_each(status, '$.fired') GROUP BY key"
        return dict(self.db.execute(query))

    def put(self, spoke: Spoke) -> None:
        status = msgspec.json.encode(spoke.status).decode()
        row = (spoke.id, spoke.name, status, *spoke[3:])
        self.db.execute("INSERT OR REPLACE INTO spokes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def drop(self, spoke: str) -> None:
        self.db.execute("DELETE FROM spokes WHERE id = ?", (spoke,))

    def has_received(self, spoke: str, name: str) -> bool:
        query = "SELECT 1 FROM received WHERE spoke = ? AND name = ?"
        return bool(self.db.execute(query, (spoke, name)).fetchone())

    def receive(self, spoke: str, name: str) -> None:
        self.db.execute("INSERT INTO received VALUES (?, ?)", (spoke, name))

    def may_forget(self, spoke: str, session: str) -> bool:
        """A spoke can take back only its own sessions, even before they have arrived."""
        return self.db.execute(f"SELECT spoke {_SENDER}", (session,)).fetchone() in (None, (spoke,))

    def merge(self, spoke: Spoke, totals: SessionTotals, now: int) -> None:
        """Totals only grow, so the largest of each is right whatever the order of arrival."""
        times = (totals.started, totals.ended, totals.owner_turns, totals.corrections)
        row = (totals.id, totals.project, spoke.name, totals.attended, totals.has_main, *times, now)
        known = self.db.execute(f"SELECT number, spoke {_SENDER}", (totals.id,)).fetchone()
        if known is None:
            query = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            number = self.db.execute(query, row).lastrowid
            self.db.execute("INSERT INTO foreign_sessions VALUES (?, ?)", (number, spoke.id))
        elif known[1] is None:
            return  # This machine reads that transcript itself.
        else:
            number = known[0]
            self.db.execute(
                """UPDATE sessions SET project = iif(has_main OR NOT ?5, project, ?2),
                     attended = attended OR ?4, has_main = has_main OR ?5,
                     started = min(started, ?6), ended = max(ended, ?7),
                     owner_turns = max(owner_turns, ?8), corrections = max(corrections, ?9)
                   WHERE id = ?1""",
                row[:9],
            )
        self.db.executemany(
            """INSERT INTO rollups VALUES (?, ?, ?, ?, ?, ?6, ?7, ?8) ON CONFLICT DO UPDATE
               SET calls = max(calls, ?6), errors = max(errors, ?7), millis = max(millis, ?8)""",
            [(number, *rollup) for rollup in totals.rollups],
        )
        self.db.executemany(
            """INSERT INTO error_rollups VALUES (?, ?, ?, ?, ?, ?6, ?7) ON CONFLICT DO UPDATE
               SET errors = max(errors, ?6), millis = max(millis, ?7)""",
            [(number, *rollup) for rollup in totals.errors],
        )
