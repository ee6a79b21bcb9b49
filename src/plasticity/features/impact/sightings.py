"""The errors, commands and corrections that learnings name, and where each was seen."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from plasticity.domain.proposal import Proposal
from plasticity.store.database import Table
from plasticity.store.meta import MetaKey

_WATCH_LIST = MetaKey("marks", "")


class Mark(NamedTuple):
    """One thing to look for, in one project or in all."""

    kind: Literal["error", "command", "pattern", "correction"]
    text: str
    scope: str


class Watch(NamedTuple):
    number: int
    since: int | None
    """Where the search of earlier sessions began. None until it is done."""


class Sighting(NamedTuple):
    mark: int
    key: int
    session: int
    agent: str
    agent_type: str
    at: float
    answered: float


class Sightings(Table):
    def watches(self) -> dict[Mark, Watch]:
        rows = self.db.execute("SELECT kind, text, scope, number, since FROM impact_marks")
        return {Mark(*row[:3]): Watch(*row[3:]) for row in rows}

    def watch_only(self, marks: Collection[Mark]) -> None:
        with self.db.transaction():
            unused = [(w.number,) for mark, w in self.watches().items() if mark not in marks]
            self.db.executemany("DELETE FROM impact_marks WHERE number = ?", unused)
            self.db.executemany(
                "INSERT OR IGNORE INTO impact_marks VALUES (NULL, ?, ?, ?, NULL)", marks
            )
            numbered = [(watch.number, mark) for mark, watch in self.watches().items()]
            self.db.set(_WATCH_LIST, msgspec.json.encode(numbered).decode())

    def watch_list(self) -> str:
        """The numbered marks as JSON: one cheap read, as the sweep asks with each batch."""
        return self.db.get(_WATCH_LIST) or "[]"

    def searched(self, mark: int, since: int, but_not: Iterable[int]) -> None:
        self.db.execute("UPDATE impact_marks SET since = ? WHERE number = ?", (since, mark))
        rows = [(mark, session) for session in but_not]
        self.db.executemany("INSERT OR IGNORE INTO unsearched VALUES (?, ?)", rows)

    def unsearched(self, mark: int) -> set[int]:
        rows = self.db.execute("SELECT session FROM unsearched WHERE mark = ?", (mark,))
        return {session for (session,) in rows}

    def add(self, rows: Iterable[Sighting]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def of(self, mark: int) -> list[Sighting]:
        rows = self.db.execute("SELECT * FROM sightings WHERE mark = ?", (mark,))
        return [Sighting(*row) for row in rows]

    def signatures(self) -> Iterator[tuple[int, str, int]]:
        """(session, error signature, times), which outlive the transcripts."""
        query = "SELECT session, signature, sum(errors) FROM error_rollups GROUP BY 1, 2"
        return self.db.execute(query)

    def subagent_types(self) -> Iterator[tuple[int, str]]:
        """(session, type) for each kind of subagent that has made a call."""
        query = "SELECT DISTINCT session, lower(agent_type) FROM rollups WHERE agent_type != ''"
        return self.db.execute(query)

    def evidence_sessions(self, candidates: Collection[str], until: int) -> set[str]:
        rows = self.db.execute(
            """SELECT session FROM evidence
               WHERE candidate IN (SELECT value FROM json_each(?)) AND at <= ?""",
            (msgspec.json.encode(list(candidates)).decode(), until),
        )
        return {name for (name,) in rows}

    def applied_proposals(self) -> list[Proposal]:
        rows = self.db.execute("SELECT body FROM proposals WHERE status = 'applied'")
        return [msgspec.json.decode(body, type=Proposal) for (body,) in rows]
