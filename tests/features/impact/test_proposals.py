import time

import pytest

from plasticity.domain.learning import as_written
from plasticity.jobs.sweep import sweep
from plasticity.review.decisions import decide, decision
from plasticity.runtime import context
from tests.support.trials import ALWAYS, DAY, ERROR, OUTPUT, TEXT, approve, inject, start

GIVEN = f"{context.HEADING}\n{context.line('globs', TEXT)}"
PREVENTS = f'prevents: {{error: "{ERROR}"}}'


def after(machine, sessions, failing):
    for number in range(sessions):
        script = inject(machine.session(), GIVEN).prompt("Go")
        (script.fail("rtk ls", OUTPUT) if number < failing else script.bash("ls")).save()
    sweep(machine.store)
    return [each for each in machine.store.proposals.open() if each.source == "impact"]


@pytest.mark.parametrize(
    ("front_matter", "when", "action"),
    [
        (f"when: {{command: rtk}}\n{PREVENTS}", {"command": "rtk"}, "pause"),
        (f"when: {{command: rtk}}\naction: pause\n{PREVENTS}", {"command": "rtk"}, "block"),
        (
            "when: {always: true}\nprevents: {command: rtk}",
            {"always": True, "command": "rtk"},
            "pause",
        ),
        (f"when: {{phrase: logs}}\n{PREVENTS}", {"always": True, "phrase": "logs"}, "remind"),
    ],
)
def test_what_is_delivered_and_still_broken_goes_up_one_step(machine, front_matter, when, action):
    approve(machine, front_matter)
    assert after(machine, 6, failing=2) == []
    (proposal,) = after(machine, 1, failing=1)
    assert machine.approve(proposal.id).applied
    learning = machine.store.learnings.get("globs").learning
    assert (as_written(learning.when), learning.action) == (when, action)
    assert after(machine, 0, failing=0) == []  # The next step needs evidence of its own.


def test_a_rejected_escalation_does_not_return_with_the_next_failure(machine):
    approve(machine, f"when: {{command: rtk}}\n{PREVENTS}")
    (proposal,) = after(machine, 4, failing=4)
    decide(machine.store, [decision(proposal, "reject")], "test")
    assert after(machine, 1, failing=1) == []
    assert len(after(machine, 3, failing=3)) == 1


def test_a_learning_on_trial_is_left_alone(machine):
    approve(machine, f"when: {{command: rtk}}\n{PREVENTS}")
    start(machine)
    assert after(machine, 4, failing=4) == []


def test_an_always_on_learning_that_rarely_matters_moves_to_a_trigger(machine):
    approve(machine)
    assert after(machine, 29, failing=1) == []
    (proposal,) = after(machine, 1, failing=0)
    assert as_written(proposal.learning.when) == {"error": ERROR}


def test_one_whose_error_was_frequent_before_may_be_working_and_stays(machine):
    for _ in range(5):
        machine.session(at=time.time() - 20 * DAY).prompt("Go").fail("rtk ls", OUTPUT).save()
    approve(machine, ALWAYS)
    assert after(machine, 30, failing=0) == []
