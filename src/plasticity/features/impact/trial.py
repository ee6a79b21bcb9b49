"""A trial: one learning, held back from a random half of the sessions in which it would fire."""

from typing import Literal

import msgspec

from plasticity.domain import sha256
from plasticity.domain.learning import Learning, Prevents, Record
from plasticity.runtime import ledger
from plasticity.store.database import Table

Verdict = Literal["helps", "harms", "no-effect", "too-early", "unmeasured"]


class Arm(msgspec.Struct, frozen=True):
    assigned: int = 0
    """Eligible sessions, whether or not the trigger came up."""
    sessions: int = 0
    """Those in which the learning fired, or would have. The test compares these."""
    failures: int = 0
    """Of those, the sessions with the outcome."""
    attempts: int = 0
    """Of those, the sessions with the outcome or with a call that the guard stopped."""


class Trial(Record, frozen=True):
    learning: str
    seed: str
    subject: str
    """From `subject_of`. A result says nothing about other words or another trigger."""
    started: int
    ended: int = 0
    verdict: Verdict = "too-early"
    """Still `too-early` if it was stopped before it had an answer."""
    given: Arm = Arm()
    held: Arm = Arm()


def subject_of(learning: Learning) -> str:
    tested = learning.text, learning.when, learning.action, learning.prevents
    return sha256(msgspec.json.encode(tested))[:16]


def is_measurable(learning: Learning) -> bool:
    return learning.prevents != Prevents()


def exemption(learning: Learning) -> str:
    """Why it cannot be held back, or nothing if it can."""
    if learning.level == "permanent":
        return "a permanent learning is never held back"
    if learning.action in ("ask", "block"):
        return f"a learning that {learning.action}s is never held back"
    if learning.level == "draft":
        return "a draft is never delivered"
    if learning.absorbed_by:
        return f"{learning.absorbed_by} says the same, and cannot be held back"
    return ""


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
