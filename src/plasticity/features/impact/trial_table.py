"""Trials, running and ended."""

import msgspec

from plasticity.features.impact.trial import Trial
from plasticity.runtime import ledger
from plasticity.store.database import Table


class Trials(Table):
    def all(self) -> list[Trial]:
        """Oldest first."""
        rows = self.db.execute("SELECT body FROM trials ORDER BY rowid")
        return [msgspec.json.decode(body, type=Trial) for (body,) in rows]

    def put(self, trial: Trial) -> None:
        self.db.execute(
            "INSERT INTO trials VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET body = ?3",
            (trial.learning, trial.seed, msgspec.json.encode(trial).decode()),
        )

    def first_firings(self, learning: str) -> dict[str, int]:
        """When it first fired, or would have, by ledger name."""
        query = "SELECT session, min(first) FROM firings WHERE learning = ? GROUP BY session"
        return dict(self.db.execute(query, (learning,)))

    def held_from(self, learning: str) -> set[str]:
        """The ledgers of the sessions from which any trial has kept it."""
        query = "SELECT session FROM firings WHERE learning = ? AND outcome = ?"
        return {name for (name,) in self.db.execute(query, (learning, ledger.HELD))}
