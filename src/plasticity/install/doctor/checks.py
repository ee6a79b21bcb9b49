"""Runs every approved check's examples, and lists the checks that have not been doing their job."""

from plasticity.domain.describe import count, listed
from plasticity.domain.health import Diagnosis
from plasticity.domain.learning import Learning
from plasticity.review.dead_triggers import dead_parts
from plasticity.review.idle import idle_checks
from plasticity.rules import examples
from plasticity.runtime.ledger import FAULT_SECONDS, FAULTS
from plasticity.store import Store


def checks_hold(store: Store) -> Diagnosis:
    in_force = store.in_force()
    found = [(a.learning.id, check) for a in in_force for check in a.learning.when.check]
    if failed := [(name, why) for name, check in found for why in examples.failures(check)]:
        problems = listed([f"{name}: {why}" for name, why in failed])
        return Diagnosis("fail", problems, f"plasticity edit {failed[0][0]}")
    if dead := [(a.learning, why) for a in in_force for why in _why_dead(a.learning)]:
        guards = any(learning.action != "remind" for learning, _ in dead)
        problems = listed([f"{learning.id}: {why}" for learning, why in dead])
        return Diagnosis("fail" if guards else "warn", problems, f"plasticity edit {dead[0][0].id}")
    approved_at = {approved.learning.id: approved.approved_at for approved in in_force}
    if unable := _recent_faults(store, approved_at):
        problems = listed([f"{name}: {why}" for name, why in unable])
        return Diagnosis(
            "warn", f"Calls went through unchecked by {problems}", f"plasticity show {unable[0][0]}"
        )
    if not found:
        return Diagnosis("skip", "No learning has a check.")
    played = sum(len(check.get("broken", ())) + len(check.get("kept", ())) for _, check in found)
    message = f"{count(len(found), 'check')} with {count(played, 'example')}, and none fails."
    if idle := idle_checks(store, in_force):
        message += " " + listed([f"{name} has had {since}" for name, since in idle.items()])
    return Diagnosis("pass", message)


def _why_dead(learning: Learning) -> list[str]:
    """An earlier version approved triggers that are refused now."""
    problems = (use.watcher.problem(use.value) for use in learning.when.uses)
    return [*filter(None, problems), *dead_parts(learning)]


def _recent_faults(store: Store, approved_at: dict[str, int]) -> list[tuple[str, str]]:
    """One from before a learning's last edit is of a check that is gone."""
    found = []
    for path in (store.paths.state / FAULTS).glob("[!.]*"):
        name, _, reason = path.read_text("utf-8", "replace").partition("\t")
        since = max(store.now() - FAULT_SECONDS, approved_at.get(name, 0))
        if name in approved_at and path.stat().st_mtime >= since:
            found.append((name, reason))
    return sorted(found)
