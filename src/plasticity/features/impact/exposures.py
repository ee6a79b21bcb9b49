"""Each time that a transcript shows a learning in front of the model."""

from collections.abc import Iterable
from typing import NamedTuple

from plasticity.store.database import Table


class Exposure(NamedTuple):
    learning: str
    key: int
    session: int
    agent: str
    at: float
    characters: int
    stopped: bool
    """It came as the reason why a guard stopped a call."""


class Reach(NamedTuple):
    sessions: int = 0
    subagents: int = 0
    characters: int = 0
    stops: int = 0


class Exposures(Table):
    def add(self, rows: Iterable[Exposure]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO exposures VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def reach(self, learning: str) -> Reach:
        row = self.db.execute(
            """SELECT count(DISTINCT session), count(DISTINCT session || nullif(agent, '')),
                      total(characters), total(stopped)
               FROM exposures WHERE learning = ?""",
            (learning,),
        ).fetchone()
        return Reach(*map(int, row))

    def first(self, learning: str) -> dict[tuple[int, str], float]:
        """When each agent of each session first had it."""
        rows = self.db.execute(
            "SELECT session, agent, min(at) FROM exposures WHERE learning = ? GROUP BY 1, 2",
            (learning,),
        )
        return {(session, agent): at for session, agent, at in rows}

    def stopped_in(self, learning: str) -> set[int]:
        query = "SELECT session FROM exposures WHERE learning = ? AND stopped"
        return {session for (session,) in self.db.execute(query, (learning,))}
