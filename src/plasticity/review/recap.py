"""What the digest says beside its cards, as nobody reads a scheduled job's own output."""

from dataclasses import dataclass

from plasticity.domain.health import Check
from plasticity.store.plugins import DigestInsight
from plasticity.store.runs import Runs
from plasticity.store.store import Store


@dataclass(frozen=True)
class Recap:
    findings: list[DigestInsight]
    """Of the last 7 days."""
    unwell: list[Check]
    """What warned or failed when the doctor last ran, failures first."""


def recap(store: Store) -> Recap:
    checks = Runs(store).last_checks()
    # A new or edited file is a card already.
    unwell = [c for c in checks if c.status in ("fail", "warn") and c.id != "learning-files"]
    unwell.sort(key=lambda check: check.status != "fail")
    return Recap([found for f in store.features() for found in f.insights(store)], unwell)
