import time

import pytest

from plasticity.jobs.sweep import sweep
from plasticity.review.queue import refresh

pytestmark = pytest.mark.slow

RULE = "Use pnpm, not npm."


def repeat(machine, delivered=True, words="I told you: use pnpm, not npm"):
    """A session in which the owner corrects the agent, and what is then proposed."""
    session = machine.session(at=time.time())
    if delivered:
        assert RULE in machine.context("SessionStart", session=session.session)
    session.prompt("Add a package").bash("npm install left-pad").prompt(words).save()
    sweep(machine.store)
    return [
        proposal for proposal in refresh(machine.store).proposals if proposal.source == "escalate"
    ]


def test_each_repeat_after_delivery_goes_one_step_further(machine):
    machine.install().learn("pnpm", "when: {always: true}", RULE)
    for action in ("pause", "block"):
        (proposal,) = repeat(machine)
        (check,) = proposal.learning.when.check
        assert (proposal.learning.action, check["run"]) == (action, ["npm"])
        assert machine.store.learnings.get("pnpm").learning.action != action
        machine.approve(proposal.id)
        assert refresh(machine.store).proposals == []
    assert repeat(machine) == []


def test_nothing_escalates_without_delivery_or_on_another_correction(machine):
    machine.install().learn("pnpm", "when: {always: true}", RULE)
    assert repeat(machine, delivered=False) == []
    assert repeat(machine, words="Never write comments in French") == []
    assert repeat(machine, words="From now on use npm, not pnpm") == []
