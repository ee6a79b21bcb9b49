"""The lean log: one short row a tool call, its daily rollups, and when extensions were in use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec

from plasticity.domain.session import Observation
from plasticity.store.database import Table

_DAY = 86_400
_SEEN_DAYS = 400  # No transcript is forked or copied this long after it was read.
_LOGGED = attrgetter(
    "key", "at", "tool", "program", "agent_type", "failed", "millis", "signature", "details"
)


class LeanLog(Table):
    def seen(self, keys: Sequence[int]) -> dict[int, bool]:
        """For each key that is already counted, whether its result is too."""
        query = "SELECT seen.key, done FROM json_each(?) CROSS JOIN seen ON seen.key = value"
        return dict(self.db.execute(query, (msgspec.json.encode(keys).decode(),)))

    def mark_seen(self, keys: dict[int, bool], now: int) -> None:
        rows = [(key, int(done), now // _DAY) for key, done in keys.items()]
        self.db.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", rows)

    def add(
        self, session: int, rows: Sequence[Observation], counted: dict[int, bool], now: int
    ) -> None:
        """Log `rows`. Those in `counted` were logged before, and now bring their result."""
        today = now // _DAY
        self.db.executemany(
            "INSERT OR REPLACE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(session, *_LOGGED(row), today) for row in rows],
        )
        calls: defaultdict[tuple[object, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
        for row in rows:
            total = calls[session, row.at // _DAY, row.tool, row.program, row.agent_type]
            total[0] += row.key not in counted
            total[1] += row.failed
            total[2] += row.millis
        self.db.executemany(
            """INSERT INTO rollups VALUES (?, ?, ?, ?, ?, ?6, ?7, ?8) ON CONFLICT DO UPDATE
               SET calls = calls + ?6, errors = errors + ?7, millis = millis + ?8""",
            [(*key, *total) for key, total in calls.items()],
        )
        self.db.executemany(
            """INSERT INTO error_rollups VALUES (?, ?, ?, ?, ?, 1, ?6) ON CONFLICT DO UPDATE
               SET errors = errors + 1, millis = millis + ?6""",
            [
                (session, r.at // _DAY, r.tool, r.program, r.signature, r.millis)
                for r in rows
                if r.failed
            ],
        )

    def calls(self) -> int:
        return int(self.db.execute("SELECT total(calls) FROM rollups").fetchone()[0])

    def recurring_errors(self) -> dict[str, int]:
        """The number of sessions that met each signature, if it is more than one."""
        query = """SELECT signature, count(DISTINCT session) AS sessions FROM error_rollups
                   GROUP BY signature HAVING sessions > 1"""
        return dict(self.db.execute(query))

    def has_calls(self, number: int) -> bool:
        query = "SELECT total(calls) FROM (SELECT calls FROM rollups LIMIT ?)"
        return bool(self.db.execute(query, (number,)).fetchone()[0] >= number)

    def expire(self, days: int, now: int) -> int:
        """Drop the rows logged more than `days` ago, and return how many."""
        today = now // _DAY
        self.db.execute("DELETE FROM seen WHERE day < ?", (today - _SEEN_DAYS,))
        query = "DELETE FROM observations WHERE logged_day < ?"
        return self.db.execute(query, (today - days,)).rowcount


class Used(NamedTuple):
    """What a transcript calls a skill, command or agent."""

    is_agent: bool
    name: str


class Incident(NamedTuple):
    used: Used
    session: str
    project: str
    uuid: str
    at: int
    program: str
    signature: str


class Uses(Table):
    def start(self, session: int, uuid: str, used: Used, at: float) -> bool:
        """False if this use is already known."""
        row = (session, uuid, *used, int(at))
        query = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?, ?, 1)"
        return bool(self.db.execute(query, row).rowcount)

    def running(self, session: int) -> set[Used]:
        query = "SELECT is_agent, name FROM uses WHERE session = ? AND open"
        return {Used(bool(agent), name) for agent, name in self.db.execute(query, (session,))}

    def end(self, session: int, but: str = "") -> None:
        query = "UPDATE uses SET open = 0 WHERE session = ? AND open AND uuid != ?"
        self.db.execute(query, (session, but))

    def note(
        self,
        session: int,
        uuid: str,
        during: Iterable[Used],
        at: float,
        program: str = "",
        signature: str = "",
    ) -> None:
        rows = [(session, uuid, *used, int(at), program, signature) for used in during]
        self.db.executemany("INSERT OR IGNORE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def incidents(self) -> list[Incident]:
        rows = self.db.execute(
            """SELECT is_agent, name, id, project, uuid, at, program, signature
               FROM incidents JOIN sessions ON number = session ORDER BY at"""
        )
        return [Incident(Used(bool(row[0]), row[1]), *row[2:]) for row in rows]

    def ever(self) -> set[Used]:
        rows = self.db.execute("SELECT DISTINCT is_agent, name FROM uses")
        return {Used(bool(agent), name) for agent, name in rows}

    def programs_that_ran(self, since_day: int) -> set[str]:
        query = "SELECT DISTINCT program FROM rollups WHERE day >= ? AND calls > errors"
        return {program for (program,) in self.db.execute(query, (since_day,))}
