"""Erases sessions, and the text of learnings that are gone, from the database."""

from collections.abc import Sequence, Set
from typing import Any

import msgspec
from msgspec.structs import replace

from plasticity.domain.proposal import Change, LearningChange, Proposal
from plasticity.store import Store
from plasticity.store.backups import Backups
from plasticity.store.database import MetaKey, Table
from plasticity.store.journal import Entry

COMPILED_LINES = MetaKey[dict[str, Any]]("compiled", {}, dict[str, Any])
_decode_changes = msgspec.json.Decoder(list[Change]).decode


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


class PastTexts(Table):
    """The copies of a learning's text that decisions, the journal and proposals hold."""

    def expired(self, before: int) -> set[str]:
        """The learnings that are not in force, and were last decided on before that time."""
        query = """SELECT json_extract(value, '$.id') AS name FROM decisions, json_each(changes)
                   WHERE json_extract(value, '$.type') = 'learning' GROUP BY name
                   HAVING max(at) < ? AND NOT EXISTS (SELECT 1 FROM learnings WHERE id = name)"""
        return {name for (name,) in self.db.execute(query, (before,))}

    def erase(self, names: Set[str]) -> None:
        def others(changes: Sequence[Change]) -> list[Change]:
            return [c for c in changes if not (isinstance(c, LearningChange) and c.id in names)]

        with self.db.transaction():
            for number, body in self.db.execute("SELECT number, changes FROM decisions").fetchall():
                if len(kept := others(changes := _decode_changes(body))) < len(changes):
                    row = (msgspec.json.encode(kept).decode(), number)
                    self.db.execute("UPDATE decisions SET changes = ? WHERE number = ?", row)
            # What another source proposed stays, or it would be proposed again.
            own = "SELECT key, body FROM proposals WHERE source IN ('owner', 'file', 'session')"
            for key, body in self.db.execute(f"{own} AND status = 'applied'").fetchall():
                proposal = msgspec.json.decode(body, type=Proposal)
                if len(others(proposal.changes)) < len(proposal.changes):
                    self.db.execute("DELETE FROM proposals WHERE key = ?", (key,))
            for number, body in self.db.execute("SELECT number, body FROM journal").fetchall():
                entry = msgspec.msgpack.decode(body, type=Entry)
                if len(others(entry.proposal.changes)) < len(entry.proposal.changes):
                    old = entry.proposal
                    bare = Proposal(old.id, old.key, old.kind, old.source, text="", changes=())
                    blank = replace(entry, proposal=bare, steps=(), erased=True)
                    update = (msgspec.msgpack.encode(blank), number)
                    self.db.execute("UPDATE journal SET body = ? WHERE number = ?", update)


def _without(proposal: Proposal, sessions: Set[str]) -> Proposal:
    kept = tuple(sighting for sighting in proposal.evidence if sighting.session not in sessions)
    return replace(proposal, evidence=kept)


def erase(store: Store, sessions: Sequence[str], project: str = "") -> None:
    """Remove these sessions from the database, from what is built from it, and from its backups."""
    with store.lock("jobs"), store.lock():
        with store.db.transaction():
            store.db.set(COMPILED_LINES, {})  # A card's check may quote a session.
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
