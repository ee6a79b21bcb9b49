"""What this machine's database knows about itself and the other machines."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from plasticity.features.sync.records import Bundle, MachineStatus, SessionTotals
from plasticity.store.database import MetaKey, Table

Role = Literal["hub", "spoke", ""]
_ROLE = MetaKey("sync-role", "")
_FOLDER = MetaKey("sync-folder", "")
_HUB = MetaKey("sync-hub", "")
_BUNDLE = MetaKey[Bundle | None]("sync-bundle", None, Bundle | None)
_PROBLEMS = MetaKey[list[str]]("sync-problems", [], list[str])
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
            [(number, *rollup) for rollup in totals.rollups],
        )
        self.db.executemany(
            """INSERT INTO error_rollups VALUES (?, ?, ?, ?, ?, ?6, ?7) ON CONFLICT DO UPDATE
               SET errors = max(errors, ?6), millis = max(millis, ?7)""",
            [(number, *rollup) for rollup in totals.errors],
        )
