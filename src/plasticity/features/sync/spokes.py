"""The hub's record of its spokes, and of what they have sent."""

from typing import NamedTuple

import msgspec

from plasticity.features.sync.records import SessionTotals, Status
from plasticity.store.database import Table

_decode = msgspec.json.Decoder(Status).decode


class Spoke(NamedTuple):
    id: str
    name: str
    status: Status
    seen: str = ""
    removed: bool = False
    batches: int = 0
    violations: int = 0
    violation: str = ""
    violated: int = 0


class Spokes(Table):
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
        query = (
            "SELECT spoke FROM sessions LEFT JOIN foreign_sessions ON session = number WHERE id = ?"
        )
        return self.db.execute(query, (session,)).fetchone() in (None, (spoke,))

    def merge(self, spoke: Spoke, totals: SessionTotals, now: int) -> None:
        """Totals only grow, so the largest of each is right whatever the order of arrival."""
        times = (totals.started, totals.ended, totals.owner_turns, totals.corrections)
        row = (totals.id, totals.project, spoke.name, totals.attended, totals.has_main, *times, now)
        known = self.db.execute(
            """SELECT number, spoke FROM sessions LEFT JOIN foreign_sessions ON session = number
               WHERE id = ?""",
            (totals.id,),
        ).fetchone()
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
            [(number, *each) for each in totals.rollups],
        )
        self.db.executemany(
            """INSERT INTO error_rollups VALUES (?, ?, ?, ?, ?, ?6, ?7) ON CONFLICT DO UPDATE
               SET errors = max(errors, ?6), millis = max(millis, ?7)""",
            [(number, *each) for each in totals.errors],
        )
