"""The approvals: each learning in force, with the exact bytes that the owner saw."""

from functools import lru_cache

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved
from plasticity.store.database import Freshness, MetaKey, Table

SNAPSHOT = MetaKey[Freshness]("snapshot", "")
MERGED = MetaKey[dict[str, str]]("merged-projects", {}, dict[str, str])
"""For the id of each project that was merged into another, the id of that one."""
# One command asks for them all many times.
_decode = lru_cache(maxsize=16_384)(msgspec.json.Decoder(Approved).decode)


class Learnings(Table):
    def all(self) -> list[Approved]:
        """Best first."""
        found = self._select("SELECT body FROM learnings")
        return sorted(found, key=lambda approved: approved.priority)

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM learnings").fetchone()[0])

    def find(self, name: str) -> Approved | None:
        return next(iter(self._select("SELECT body FROM learnings WHERE id = ?", name)), None)

    def get(self, name: str) -> Approved:
        if found := self.find(name):
            return found
        raise PlasticityError(f"There is no learning {name!r}. See them with: plasticity list")

    def put(self, approved: Approved) -> None:
        """Only apply may change the approved bytes."""
        row = (approved.learning.id, msgspec.json.encode(approved).decode())
        self.db.execute("INSERT OR REPLACE INTO learnings VALUES (?, ?)", row)
        self.db.set(SNAPSHOT, "stale")

    def remove(self, name: str) -> None:
        self.db.execute("DELETE FROM learnings WHERE id = ?", (name,))
        self.db.set(SNAPSHOT, "stale")

    def update(self, name: str, **known: float | str) -> None:
        """Change `confidence`, `sessions`, `evidence_at` or `trial`. Publish afterwards."""
        assert known.keys() <= {"confidence", "sessions", "evidence_at", "trial"}
        with self.db.transaction():
            current = self.get(name)
            if (updated := replace(current, **known)) != current:
                self.put(updated)

    def _select(self, query: str, *values: str) -> list[Approved]:
        """A file keeps the scope that it was approved with, though its project is merged since."""
        found = [_decode(body) for (body,) in self.db.execute(query, values)]
        merged = self.db.get(MERGED) if found else {}
        return [
            replace(approved, learning=replace(approved.learning, scope=merged[scope]))
            if (scope := approved.learning.scope) in merged
            else approved
            for approved in found
        ]
