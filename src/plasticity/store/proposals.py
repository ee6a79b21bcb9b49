"""The one queue of proposals, and the decisions made about them."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError, unique
from plasticity.domain.proposal import Change, Decision, LearningChange, Proposal, Status, Verdict
from plasticity.store.database import Database, Table

_OPEN = "status IN ('pending', 'deferred')"
_STATUS: dict[Verdict, Status] = {"approve": "applied", "reject": "rejected", "defer": "deferred"}
_decode = msgspec.json.Decoder(Proposal).decode


class Proposals(Table):
    def __init__(self, db: Database, now: Callable[[], int], learnings: Path) -> None:
        super().__init__(db)
        self._now = now
        self._learnings = learnings

    def open(self, *sources: str) -> list[Proposal]:
        """Pending and deferred, oldest first. Of every source, unless some are named."""
        named = f" AND source IN ({', '.join('?' * len(sources))})" if sources else ""
        return self._select(_OPEN + named, *sources)

    def count(self) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM proposals WHERE {_OPEN}").fetchone()[0])

    def is_empty(self) -> bool:
        """Whether there is none, open or decided."""
        return not self.db.execute("SELECT 1 FROM proposals LIMIT 1").fetchone()

    def of_source(self, source: str) -> list[Proposal]:
        """Decided ones too."""
        return self._select("source = ?", source)

    def rejected(self) -> list[Proposal]:
        return self._select("status = 'rejected'")

    def by_key(self, key: str) -> Proposal | None:
        return next(iter(self._select("key = ?", key)), None)

    def find(self, name: str) -> Proposal | None:
        return next(iter(self._select(f"id = ? AND {_OPEN}", name)), None)

    def was_decided(self, name: str) -> bool:
        query = "SELECT 1 FROM decisions WHERE proposal = ? COLLATE NOCASE"
        return bool(self.db.execute(query, (name,)).fetchone())

    def get(self, name: str) -> Proposal:
        if found := self.find(name):
            return found
        raise PlasticityError(f"There is no proposal {name!r}. See them with: plasticity proposals")

    def offer(self, proposals: Iterable[Proposal], again: bool = False) -> list[Proposal]:
        """Queue `proposals`, and return those that are now open, with their final ids.

        A key that is already open is refreshed. One that was rejected returns only with evidence
        from more sessions, and one that was applied never does, unless `again` is set.
        """
        queued = []
        with self.db.transaction():
            taken = self._taken()
            for proposal in proposals:
                known = self.by_key(proposal.key)
                if known and known.status in ("pending", "deferred"):
                    proposal = _refreshed(known, proposal)
                elif known is None or again or _has_new_evidence(known, proposal):
                    proposal = self._named(proposal, taken)
                else:
                    continue
                if proposal != known:
                    self.put(proposal)
                queued.append(proposal)
        return queued

    def put(self, proposal: Proposal) -> None:
        body = msgspec.json.encode(proposal).decode()
        self.db.execute(
            """INSERT INTO proposals VALUES (?1, ?2, ?3, ?4, ?5, NULL, ?6)
               ON CONFLICT (key) DO UPDATE SET id = ?2, source = ?3, status = ?4, body = ?5""",
            (proposal.key, proposal.id, proposal.source, proposal.status, body, self._now()),
        )

    def withdraw(self, source: str, keep: Collection[str] = ()) -> None:
        """Drop a source's open proposals, apart from the keys in `keep`."""
        rows = self.db.execute(f"SELECT key FROM proposals WHERE source = ? AND {_OPEN}", (source,))
        self.remove([key for (key,) in rows if key not in keep])

    def remove(self, keys: Iterable[str]) -> None:
        with self.db.transaction():
            self.db.executemany("DELETE FROM proposals WHERE key = ?", [(key,) for key in keys])

    def settle(self, proposal: Proposal, verdict: Verdict, channel: str) -> None:
        """Record a decision, with the time, the channel and for an approval its exact bytes."""
        self.put(replace(proposal, status=_STATUS[verdict]))
        self._record(proposal, verdict, channel)

    def reopen(self, proposal: Proposal, verdict: Verdict, channel: str) -> None:
        """Take a verdict back. The proposal waits again, unless it was the owner's own."""
        current = self.by_key(proposal.key)
        self._record(proposal, "undo", channel)
        status: Status = "deferred" if proposal.status == "deferred" else "pending"
        if verdict != "approve":
            if current is None or current.status != _STATUS[verdict]:
                return  # It has been withdrawn since, or has come back by itself.
            proposal = current
        namesake = self.find(proposal.id)
        if proposal.source == "owner" or (namesake and verdict == "approve"):
            self.remove([proposal.key])
        elif namesake and namesake.key != proposal.key:
            self.put(replace(self._named(proposal, self._taken()), status=status))
        else:
            self.put(replace(proposal, status=status))

    def _record(self, proposal: Proposal, verdict: str, channel: str) -> None:
        shown = msgspec.json.encode(proposal.changes if verdict == "approve" else ()).decode()
        self.unstage(proposal.key)
        self.db.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (self._now(), channel, proposal.key, proposal.id, verdict, shown),
        )

    def stage(self, decision: Decision) -> None:
        """Save a decision without acting on it. Staging needs no approval, and gives none."""
        row = (msgspec.json.encode(decision).decode(), self.get(decision.proposal).key)
        self.db.execute("UPDATE proposals SET staged = ? WHERE key = ?", row)

    def unstage(self, key: str) -> None:
        self.db.execute("UPDATE proposals SET staged = NULL WHERE key = ?", (key,))

    def staged(self) -> list[Decision]:
        rows = self.db.execute(f"SELECT staged FROM proposals WHERE staged NOT NULL AND {_OPEN}")
        return [msgspec.json.decode(staged, type=Decision) for (staged,) in rows]

    def _select(self, condition: str, *values: str) -> list[Proposal]:
        query = f"SELECT body FROM proposals WHERE {condition} ORDER BY rowid"
        return [_decode(body) for (body,) in self.db.execute(query, values)]

    def _taken(self) -> set[str]:
        names = self.db.execute(f"SELECT id FROM proposals WHERE {_OPEN}")
        return {name.lower() for (name,) in names}

    def _named(self, proposal: Proposal, taken: set[str]) -> Proposal:
        """Give the proposal a free id. One that adds a learning shares its id with it."""
        name = unique(proposal.id, taken)
        while _adds(proposal) and self._learnings.joinpath(f"{name}.md").exists():
            taken.add(name.lower())
            name = unique(proposal.id, taken)
        taken.add(name.lower())
        return _renamed(proposal, name)


def _has_new_evidence(known: Proposal, proposal: Proposal) -> bool:
    return known.status == "rejected" and proposal.sessions > known.sessions


def _adds(proposal: Proposal) -> bool:
    return any(_is_new(change, proposal.id) for change in proposal.changes)


def _is_new(change: Change, name: str) -> bool:
    return isinstance(change, LearningChange) and change.id == name and change.before is None


def _renamed(proposal: Proposal, name: str) -> Proposal:
    if name == proposal.id:
        return proposal
    from plasticity.store import changes  # It loads the YAML library.

    renamed = tuple(
        changes.adding(changes.renamed(change.learning, name))
        if isinstance(change, LearningChange) and change.learning and _is_new(change, proposal.id)
        else change
        for change in proposal.changes
    )
    return replace(proposal, id=name, changes=renamed)


def _refreshed(known: Proposal, proposal: Proposal) -> Proposal:
    if known.edited:
        kept = {key: getattr(known, key) for key in ("text", "changes", "choices", "locked")}
        return replace(proposal, id=known.id, status=known.status, edited=True, **kept)
    return replace(_renamed(proposal, known.id), status=known.status)
