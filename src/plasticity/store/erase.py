"""Erases sessions from the database."""

from collections.abc import Sequence, Set

import msgspec
from msgspec.structs import replace

from plasticity.domain.proposal import Proposal
from plasticity.store import Store
from plasticity.store.backups import Backups
from plasticity.store.database import Table
from plasticity.store.journal import Entry


class EvidenceCopies(Table):
    """The copies of a session's evidence that proposals and the journal hold."""

    def remove(self, sessions: Set[str]) -> None:
        for key, body in self.db.execute("SELECT key, body FROM proposals").fetchall():
            proposal = msgspec.json.decode(body, type=Proposal)
            if (cleaned := _without(proposal, sessions)) == proposal:
                continue
            if cleaned.evidence or proposal.status == "applied":
                row = (msgspec.json.encode(cleaned).decode(), key)
                self.db.execute("UPDATE proposals SET body = ? WHERE key = ?", row)
            else:
                self.db.execute("DELETE FROM proposals WHERE key = ?", (key,))
                self.db.execute(
                    "DELETE FROM decisions WHERE key = ? AND verdict != 'approve'", (key,)
                )
        for number, body in self.db.execute("SELECT number, body FROM journal").fetchall():
            entry = msgspec.msgpack.decode(body, type=Entry)
            if (cleaned := _without(entry.proposal, sessions)) == entry.proposal:
                continue
            if entry.verdict != "approve" and not cleaned.evidence:
                self.db.execute("DELETE FROM journal WHERE number = ?", (number,))
            else:
                update = (msgspec.msgpack.encode(replace(entry, proposal=cleaned)), number)
                self.db.execute("UPDATE journal SET body = ? WHERE number = ?", update)

    def compact(self) -> None:
        """Leave no deleted text in free pages or the write-ahead log."""
        self.db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def _without(proposal: Proposal, sessions: Set[str]) -> Proposal:
    kept = tuple(sighting for sighting in proposal.evidence if sighting.session not in sessions)
    return replace(proposal, evidence=kept)


def erase(store: Store, sessions: Sequence[str], project: str = "") -> None:
    """Remove these sessions from the database, from what is built from it, and from its backups."""
    with store.lock("jobs"), store.lock():
        with store.db.transaction():
            store.lessons.forget_project(project)
            EvidenceCopies(store.db).remove(set(sessions))
            store.candidates.forget(sessions)
            store.firings.forget(sessions)
            store.sessions.forget(sessions)
            store.sessions.forget_project(project)
        for feature in store.features():
            feature.reindex(store)
        EvidenceCopies(store.db).compact()
        Backups(store.paths).renew(store.db, store.now())
