"""Checks that the machines hear from one another."""

from typing import TYPE_CHECKING

from plasticity.domain.describe import count, listed
from plasticity.domain.errors import PlasticityError
from plasticity.domain.health import Check
from plasticity.features.sync.membership import Membership
from plasticity.store.store import DAY, Store

if TYPE_CHECKING:
    from plasticity.features.sync.overview import Machine

_RECENT_DAYS = 7


def checks(store: Store) -> list[Check]:
    """One for this machine's exchange, one for leftovers, and one for each other machine."""
    if not Membership(store.db).role:
        return [Check("sync", "skip", "This machine is neither a hub nor a spoke.")]
    from plasticity.features.sync.overview import overview

    try:
        state = overview(store)
    except PlasticityError as error:
        return [Check("sync", "fail", str(error), "plasticity sync")]
    backlog = next(each.backlog for each in state.machines if each.here)
    where = f"The {state.role} of {state.folder}: generation {state.generation}, backlog {backlog}."
    found = [Check("sync", "pass", where), Check("sync-leftovers", "pass", "No conflict copies.")]
    if state.problems:
        found[0] = Check("sync", "warn", f"{where} {listed(state.problems)}", "plasticity sync")
    if state.leftovers:
        message = f"Conflict copies or other leftovers are ignored: {listed(state.leftovers)}"
        found[1] = Check("sync-leftovers", "warn", message, f"delete them from {state.folder}")
    others = [each for each in state.machines if not each.here and each.role != "removed"]
    # A spoke depends only on its hub.
    return found + [_machine(e, store.now()) for e in others if "hub" in (state.role, e.role)]


def _machine(machine: "Machine", now: int) -> Check:
    days = (now - machine.last_contact) // DAY
    when = f"{count(days, 'day')} ago" if days else "today"
    name = f"sync-{machine.id[:8]}"
    facts = (
        f"{machine.name} ({machine.role}): last contact {when if machine.last_contact else 'never'}"
        f", generation {machine.generation}, backlog {machine.backlog}."
    )
    failing = [c for c, status in machine.unwell.items() if status == "fail"]
    if days >= _RECENT_DAYS:
        return Check(name, "warn", facts, f"on {machine.name}: plasticity sync")
    if failing:
        message = f"{facts} Its doctor fails: {listed(failing)}"
        return Check(name, "warn", message, f"on {machine.name}: plasticity doctor")
    if machine.violations and now - machine.violated < _RECENT_DAYS * DAY:
        message = f"{facts} {count(machine.violations, 'violation')}, last {machine.violation}"
        return Check(
            name, "warn", message, f"if it is not yours: plasticity sync remove {machine.name}"
        )
    return Check(name, "pass", facts)
