"""Sums over the rollups and the firings, for insights."""

from typing import Literal, NamedTuple

from plasticity.runtime import ledger
from plasticity.store.database import Database, Table

Grouping = Literal["tool", "program", "agent_type", "project", "machine"]


class Calls(NamedTuple):
    name: str
    calls: int
    errors: int
    millis: int


class Failures(NamedTuple):
    signature: str
    where: str
    """The program or tool that it came from most often."""
    errors: int
    sessions: int
    millis: int


class Activity(Table):
    def __init__(self, db: Database, since: int) -> None:
        super().__init__(db)
        self._since = since

    def calls(self, by: Grouping) -> list[Calls]:
        """Most used first."""
        rows = self.db.execute(
            f"""SELECT {by}, sum(calls), sum(errors), sum(millis)
                FROM rollups JOIN sessions ON number = session WHERE day >= ? / 86400
                GROUP BY {by} ORDER BY 2 DESC, 1""",
            (self._since,),
        )
        return [Calls(*row) for row in rows]

    def daily(self) -> list[tuple[int, str, str, int, int]]:
        """The start of a day, a project and a machine, with their calls and errors."""
        return self.db.execute(
            """SELECT day * 86400, project, machine, sum(calls), sum(errors)
               FROM rollups JOIN sessions ON number = session WHERE day >= ? / 86400
               GROUP BY day, project, machine""",
            (self._since,),
        ).fetchall()

    def failures(self) -> list[Failures]:
        """Most frequent first."""
        rows = self.db.execute(
            """WITH recent AS (
                 SELECT signature, iif(program = '', tool, program) AS place, session, errors,
                        millis, sum(errors) OVER (PARTITION BY signature, tool, program) AS weight
                 FROM error_rollups WHERE day >= ? / 86400)
               SELECT signature, place, sum(errors), count(DISTINCT session), sum(millis),
                      max(weight)  -- which makes SQLite take `place` from the heaviest row
               FROM recent GROUP BY signature ORDER BY 3 DESC, 1""",
            (self._since,),
        )
        return [Failures(*row[:5]) for row in rows]

    def injected(self) -> list[tuple[int, int]]:
        """For each session that was given learnings: when that began, and their characters."""
        return self.db.execute(
            """SELECT min(first), sum(characters) FROM firings WHERE outcome != ? AND last >= ?
               GROUP BY session""",
            (ledger.HELD, self._since),
        ).fetchall()
