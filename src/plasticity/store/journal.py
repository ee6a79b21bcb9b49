"""The journal: all that is needed to finish a decision after a crash, or to undo it."""

from pathlib import Path
from typing import Literal

import msgspec

from plasticity.domain.learning import Approved, Record
from plasticity.domain.proposal import Proposal, Verdict
from plasticity.store.database import Table

State = Literal["applying", "done", "undoing", "undone"]


class Step(Record, frozen=True):
    """One file before and after, and for a learning its approval before and after."""

    path: str
    before: bytes | None = None
    after: bytes | None = None
    move_to: str = ""
    copies: tuple[str, str] | None = None
    """Files that hold `before` and `after`."""
    learning: str = ""
    approved_before: Approved | None = None
    approved_after: Approved | None = None

    def loaded(self) -> "Step":
        """With the content of its copies. Raises if one is gone."""
        if not self.copies:
            return self
        before, after = (Path(copy).read_bytes() for copy in self.copies)
        return msgspec.structs.replace(self, before=before, after=after)

    def reversed(self) -> "Step":
        if self.move_to:
            return Step(path=self.move_to, move_to=self.path)
        return msgspec.structs.replace(
            self,
            before=self.after,
            after=self.before,
            copies=self.copies and (self.copies[1], self.copies[0]),
            approved_before=self.approved_after,
            approved_after=self.approved_before,
        )


class Entry(Record, frozen=True):
    proposal: Proposal
    steps: tuple[Step, ...]
    channel: str
    verdict: Verdict = "approve"
    erased: bool = False
    """Its text is deleted. It stays, so that an undo meant for it takes back no other."""


class Journal(Table):
    def begin(self, entries: list[Entry]) -> None:
        query = "SELECT coalesce(max(batch), 0) + 1 FROM journal"
        (batch,) = self.db.execute(query).fetchone()
        rows = [(batch, msgspec.msgpack.encode(entry)) for entry in entries]
        self._durably("INSERT INTO journal VALUES (NULL, ?, 'applying', ?)", rows)

    def begin_undo(self, numbers: list[int]) -> None:
        rows = [(number,) for number in numbers]
        self._durably("UPDATE journal SET state = 'undoing' WHERE number = ?", rows)

    def entries(self, state: State) -> dict[int, Entry]:
        return self._select("state = ?", state)

    def last_batch(self) -> dict[int, Entry]:
        last = "SELECT max(batch) FROM journal WHERE state = ?1"
        return self._select(f"state = ?1 AND batch = ({last})", "done")

    def mark(self, number: int, state: State) -> None:
        self.db.execute("UPDATE journal SET state = ? WHERE number = ?", (state, number))

    def drop(self, number: int) -> None:
        self.db.execute("DELETE FROM journal WHERE number = ?", (number,))

    def _select(self, condition: str, state: State) -> dict[int, Entry]:
        query = f"SELECT number, body FROM journal WHERE {condition} ORDER BY number"
        rows = self.db.execute(query, (state,))
        return {number: msgspec.msgpack.decode(body, type=Entry) for number, body in rows}

    def _durably(self, statement: str, rows: list[tuple[int, bytes]] | list[tuple[int]]) -> None:
        """Reach the disk before any file changes, even if the power then fails."""
        self.db.execute("PRAGMA synchronous = FULL")
        with self.db.transaction():
            self.db.executemany(statement, rows)
        self.db.execute("PRAGMA synchronous = NORMAL")
