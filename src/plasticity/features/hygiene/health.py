"""The health of the learnings: one score out of 100, with its parts."""

from collections.abc import Sequence

from plasticity.domain import budget, confidence
from plasticity.domain.learning import Approved, Record
from plasticity.domain.proposal import Proposal

# For each module, its weight and what it counts.
_MODULES = {
    "contradictions": (25, "contradicted"),
    "duplicates": (20, "repeated"),
    "staleness": (20, "stale"),
    "triggers": (15, "with a faulty trigger"),
}
_EVIDENCE_WEIGHT = _BUDGET_WEIGHT = 10
_COMFORTABLE = 0.8  # Of the always-on budget.


class Part(Record, frozen=True):
    name: str
    score: int
    weight: int
    detail: str


class Health(Record, frozen=True):
    score: int
    learnings: int
    parts: tuple[Part, ...]


def health(learnings: Sequence[Approved], findings: Sequence[Proposal]) -> Health:
    def part(name: str, weight: int, faulty: int, what: str) -> Part:
        # A part is at zero once half of the learnings have its fault.
        share = min(2 * faulty / max(len(learnings), 1), 1)
        score = min(round(100 * (1 - share)), 99 if faulty else 100)
        return Part(name, score, weight, f"{faulty:,} of {len(learnings):,} {what}")

    parts = []
    for module, (weight, what) in _MODULES.items():
        about = {name for f in findings if f.data["module"] == module for name in f.learnings}
        parts.append(part(module, weight, len(about), what))
    weak = sum(each.confidence < confidence.MODERATE for each in learnings)
    parts.append(part("evidence", _EVIDENCE_WEIGHT, weak, "only tentative"))
    used = budget.used(each.learning for each in learnings)
    room = min(max((1 - used / budget.LIMIT) / (1 - _COMFORTABLE), 0), 1)
    detail = f"{used:,} of {budget.LIMIT:,} always-on characters"
    parts.append(Part("budget", round(100 * room), _BUDGET_WEIGHT, detail))
    return Health(sum(p.score * p.weight for p in parts) // 100, len(learnings), tuple(parts))
