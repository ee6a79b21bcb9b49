"""Checks that what can be delivered is what the owner approved."""

from plasticity.domain import budget
from plasticity.domain.describe import count, listed
from plasticity.domain.health import FIX, Diagnosis
from plasticity.review.publish import compile_snapshot
from plasticity.runtime.snapshot import Snapshot
from plasticity.store.store import Store

_NEARLY_FULL = 0.9


def snapshot(store: Store) -> Diagnosis:
    with store.lock():  # Or an approval in progress would look like a mismatch.
        try:
            live = Snapshot(store.paths.snapshot.read_bytes()).entries()
        except (OSError, ValueError, EOFError, TypeError, AttributeError):
            problem = "The snapshot is missing or damaged, so nothing is delivered."
            return Diagnosis("fail", problem, FIX)
        if live != Snapshot(compile_snapshot(store)).entries():
            return Diagnosis("fail", "The snapshot does not match the approvals and settings.", FIX)
    return Diagnosis("pass", f"It matches {count(store.learnings.count(), 'approval')}.")


def learning_files(store: Store) -> Diagnosis:
    approved = {
        f"{approval.learning.id}.md": approval.source.encode() for approval in store.learnings.all()
    }
    problems = []
    for path in sorted(store.paths.learnings.glob("[!.]*")):
        source = approved.pop(path.name, None)
        if source is None:
            problems.append(f"{path.name} is not approved, and is not delivered")
        elif not path.is_file() or path.read_bytes() != source:
            problems.append(f"{path.name} was edited, and its approved text is still in force")
    problems += [f"{name} is gone, and is not delivered" for name in approved]
    if problems:
        return Diagnosis("warn", listed(problems), "plasticity review")
    return Diagnosis("pass", "Every learning file is as it was approved.")


def always_on(store: Store) -> Diagnosis:
    used = budget.used(approval.learning for approval in store.in_force())
    message = f"{used:,} of {budget.LIMIT:,} characters."
    if used < budget.LIMIT * _NEARLY_FULL:
        return Diagnosis("pass", message)
    return Diagnosis("fail" if used > budget.LIMIT else "warn", message, "plasticity retire ID")
