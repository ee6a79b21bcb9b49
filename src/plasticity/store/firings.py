"""How often each learning has fired, counted from the hook's ledgers."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from plasticity.runtime import ledger
from plasticity.runtime.rules import MAIN
from plasticity.runtime.wire import START_EVENTS
from plasticity.store.database import Database, Table

_REPEATS = (ledger.SAME_STOP, ledger.SAME_PASS)
_CHANCES = (ledger.KEPT, ledger.PUSHED, ledger.MISSING, ledger.ALLOWED, *_REPEATS)
_LOADED = "loaded"  # Delivered as a session or a subagent starts, which no action called for.


class Fired(NamedTuple):
    times: int = 0
    sessions: int = 0
    characters: int = 0
    last: int = 0


class Pushes(NamedTuple):
    learning: str
    session: str
    times: int
    last: int


def _kind(outcome: str, event: str) -> str:
    return _LOADED if outcome == ledger.DELIVERED and event in START_EVENTS else outcome


class Firings(Table):
    def __init__(self, db: Database, folder: Path) -> None:
        super().__init__(db)
        self._folder = folder

    def collect(self) -> None:
        """Count the ledger lines that are new. Each is counted once, whoever else collects."""
        sizes = {path: path.stat().st_size for path in self._folder.glob("*.log")}
        if all(size == self._offset(path) for path, size in sizes.items()):
            return
        with self.db.transaction():
            for path, size in sizes.items():
                if size != (offset := self._offset(path)):
                    self._count(path, offset if offset < size else 0)

    def totals(self, loads: bool = True) -> dict[str, Fired]:
        """By learning, up to date. `loads` also counts each delivery of the always-on block.

        What a trial held back did not fire.
        """
        self.collect()
        rows = self.db.execute(
            """SELECT learning, sum(times), count(DISTINCT session), sum(characters), max(last)
               FROM firings WHERE outcome NOT IN (?, ?) GROUP BY learning""",
            (ledger.HELD, "" if loads else _LOADED),
        )
        return {row[0]: Fired(*row[1:]) for row in rows}

    def stops(self, since: int = 0) -> dict[str, int]:
        """By learning, how often it denied a call, asked the owner or sent the agent back.

        They are kept by session, so `since` takes whole the sessions that had one after it.
        """
        self.collect()
        rows = self.db.execute(
            """SELECT learning, sum(times) FROM (
                 SELECT learning, times, last FROM firings WHERE outcome IN (?, ?, ?)
                 UNION ALL SELECT learning, times, last FROM chances WHERE outcome || ':' = ?
               ) WHERE last >= ? GROUP BY 1""",
            (ledger.BLOCKED, ledger.PAUSED, ledger.ASKED, ledger.MISSING, since),
        )
        return dict(rows)

    def allowed(self, since: int = 0) -> dict[str, int]:
        """By learning, the calls that it stopped and that the owner then let through."""
        return self.noted(ledger.ALLOWED, since)

    def noted(self, outcome: str, since: int = 0) -> dict[str, int]:
        """By learning, how often the ledgers hold this note."""
        self.collect()
        query = """SELECT learning, sum(times) FROM chances WHERE outcome = ? AND last >= ?
                   GROUP BY 1"""
        return dict(self.db.execute(query, (outcome.rstrip(":"), since)))

    def first_deliveries(self) -> dict[tuple[str, str], float]:
        """When each (learning, session id) first met, by the transcript or the hook's ledger."""
        self.collect()
        rows = self.db.execute(
            """SELECT learning, session, min(at) FROM (
                 SELECT learning, session, first AS at FROM firings WHERE outcome != ?
                 UNION ALL SELECT learning, id, at FROM exposures JOIN sessions ON number = session
               ) GROUP BY 1, 2""",
            (ledger.HELD,),
        )
        return {(learning, session): at for learning, session, at in rows}

    def last_chances(self) -> dict[str, int]:
        """By learning, when the hook last found it kept or broken."""
        self.collect()
        rows = self.db.execute(
            """SELECT learning, max(last) FROM (
                 SELECT learning, last FROM chances
                 UNION ALL SELECT learning, last FROM firings WHERE outcome NOT IN (?, ?)
               ) GROUP BY learning""",
            (ledger.DELIVERED, _LOADED),
        )
        return dict(rows)

    def pushes(self) -> list[Pushes]:
        """For each learning and session, the paused calls that the agent made again."""
        self.collect()
        query = "SELECT learning, session, times, last FROM chances WHERE outcome = ?"
        return [Pushes(*row) for row in self.db.execute(query, (ledger.PUSHED,))]

    def expire(self, before: int) -> list[Path]:
        """Delete the ledgers last written before this time, once they are counted."""
        self.collect()
        old = [path for path in self._folder.glob("*.log") if path.stat().st_mtime < before]
        self._drop(old)
        return old

    def forget(self, sessions: Iterable[str]) -> None:
        names = [ledger.safe_name(session) for session in sessions]
        self._drop([self._folder / f"{name}.log" for name in names])
        for table in ("firings", "chances"):
            self.db.executemany(f"DELETE FROM {table} WHERE session = ?", [(n,) for n in names])

    def _drop(self, paths: list[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
            self.db.execute("DELETE FROM ledgers WHERE name = ?", (path.stem,))

    def _offset(self, path: Path) -> int:
        row = self.db.execute("SELECT offset FROM ledgers WHERE name = ?", (path.stem,)).fetchone()
        return row[0] if row else 0

    def _count(self, path: Path, offset: int) -> None:
        data = path.read_bytes()[offset:]
        data = data[: data.rfind(b"\n") + 1]
        rows = ledger.parse(data.decode(errors="replace"))
        self.db.executemany(
            """INSERT INTO chances VALUES (?, ?, ?, 1, ?4) ON CONFLICT DO UPDATE
               SET times = times + 1, last = max(last, ?4)""",
            [
                (name, path.stem, outcome.partition(":")[0], int(at))
                for at, _, _, _, outcome, name, _ in rows
                if outcome.startswith(_CHANCES) and at.isdecimal()
            ],
        )
        self.db.executemany(
            """INSERT INTO firings VALUES (?, ?, ?, ?, 1, ?5, ?6, ?6) ON CONFLICT DO UPDATE
               SET times = times + 1, characters = characters + ?5, last = max(last, ?6)""",
            [
                (name, path.stem, _kind(outcome, event), agent != MAIN, int(size), int(at))
                for at, event, agent, _, outcome, name, size in rows
                if outcome in ledger.FIRED and at.isdecimal() and size.isdecimal()
            ],
        )
        row = (path.stem, offset + len(data))
        self.db.execute("INSERT OR REPLACE INTO ledgers VALUES (?, ?)", row)
