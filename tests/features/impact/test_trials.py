import time
from itertools import cycle

import pytest

from plasticity.jobs.sweep import sweep
from plasticity.review.apply import last_decided, undo
from plasticity.runtime import context
from plasticity.runtime.rules import held_back
from tests.support.trials import (
    ALWAYS,
    ERROR,
    OUTPUT,
    TEXT,
    approve,
    begin,
    inject,
    measured,
    play,
    start,
)

HELD = [number for number in range(100) if held_back("seed", f"session-{number}")]


@pytest.fixture
def on_trial(machine):
    approve(machine.install())
    start(machine)
    return machine


def compared(found):
    return found.trial.given.sessions + found.trial.held.sessions


@pytest.mark.slow
def test_starting_and_stopping_need_the_owner(machine):
    approve(machine.install())
    assert machine.run("trial", "start", "globs", check=False, input="y\n").returncode == 1
    assert machine.owner("trial", "start", "globs", answers=["n"])[0] == 1
    assert begin(machine, HELD[0])[1]
    assert machine.owner("trial", "start", "globs", "--seed", "seed")[0] == 0
    assert not begin(machine, HELD[1])[1]
    subagent = {"agent_id": "a1", "agent_type": "Explore", "session": f"session-{HELD[1]}"}
    assert not machine.context("SubagentStart", **subagent)
    assert machine.owner("trial", "stop", "globs")[0] == 0
    assert begin(machine, HELD[2])[1]
    (trial,) = machine.json("trial", "list")
    assert (trial["verdict"], trial["ended"] > 0) == ("too-early", True)


@pytest.mark.parametrize(
    ("front_matter", "reason"),
    [
        (f"{ALWAYS}\nlevel: permanent", "never held back"),
        ("when: {command: rtk}\naction: ask\nprevents: {command: rtk}", "never held back"),
        ("when: {command: rtk}\naction: block\nprevents: {command: rtk}", "never held back"),
        ("when: {always: true}", "does not say what it prevents"),
    ],
)
def test_some_learnings_cannot_go_on_trial(machine, front_matter, reason):
    approve(machine, front_matter)
    code, screen = machine.owner("trial", "start", "globs")
    assert (code, reason in screen) == (1, True)


@pytest.mark.slow
def test_a_trial_that_helps_ends_itself_and_keeps_its_answer(on_trial):
    play(on_trial, range(4), lambda given: not given)
    early = measured(on_trial)
    assert early.verdict == "too-early"
    assert f"about {early.trial.sessions_needed} more sessions" in early.sentence
    play(on_trial, range(4, 20), lambda given: not given)
    sweep(on_trial.store)
    approved = on_trial.store.learnings.get("globs")
    assert (approved.trial, approved.confidence) == ("", 0.9)
    assert begin(on_trial, HELD[-1])[1]
    play(on_trial, range(20, 24), lambda given: True)
    found = measured(on_trial)
    assert (found.verdict, found.trial.given.failures) == ("helps", 0)
    assert found.notes[-1].endswith("to 100 fewer go wrong with it.")
    assert [bar.label for bar in found.chart] == ["After (observed)", "Held back", "Given"]


def test_the_forecast_follows_a_trial_that_goes_against_hope(on_trial):
    play(on_trial, range(8), bool)
    assert 0 < measured(on_trial).trial.sessions_needed < 15


@pytest.mark.parametrize(
    ("fails", "sessions", "verdict"), [(bool, 20, "harms"), (lambda _: True, 45, "no-effect")]
)
@pytest.mark.slow
def test_what_fails_its_trial_is_proposed_for_retirement(on_trial, fails, sessions, verdict):
    play(on_trial, range(sessions), fails)
    assert measured(on_trial).verdict == verdict
    assert on_trial.store.learnings.get("globs").confidence <= 0.5
    shown = [each for card in on_trial.json("digest")["cards"] for each in card["proposals"]]
    assert [each["kind"] for each in shown if each["learnings"] == ["globs"]] == ["retire"]
    on_trial.approve("retire-globs")
    assert on_trial.store.in_force() == []


def test_arms_are_as_assigned_whatever_the_transcript_shows(on_trial):
    script, _ = begin(on_trial, HELD[0])
    inject(script, f"{context.HEADING}\n{context.line('globs', TEXT)}").say("Done.").save()
    on_trial.session().prompt("No hook ran here").fail("ls *.log", OUTPUT).save()
    found = measured(on_trial)
    assert (found.trial.held.sessions, found.trial.given.sessions) == (1, 0)


@pytest.mark.slow
def test_a_session_that_had_the_learning_before_the_trial_is_left_out(machine):
    approve(machine.install())
    script, _ = begin(machine, HELD[0])
    script.save()
    machine.store.clock = lambda: time.time() + 5
    start(machine)
    assert compared(measured(machine)) == 0


@pytest.mark.slow
def test_no_session_overtakes_one_that_is_still_running(on_trial):
    running, _ = begin(on_trial, HELD[0], hours_ago=0.1)
    running.bash("ls").save()
    play(on_trial, range(50, 53), lambda _: False, hours_ago=0.1, entrypoint="sdk-cli")
    assert compared(measured(on_trial)) == 0
    running.fail("ls *.log", OUTPUT).say("Done.").save()
    assert compared(measured(on_trial)) == 0  # The owner may yet type another prompt.
    on_trial.store.clock = lambda: time.time() + 3600
    found = measured(on_trial)
    assert (compared(found), found.trial.held.failures) == (4, 1)


@pytest.mark.slow
def test_sweeping_in_parts_changes_nothing(new_machine):
    results = []
    for name in ("whole", "parts"):
        machine = new_machine(name).install()
        approve(machine)
        start(machine)
        for number, fails in zip(range(6), cycle([True, True, False])):
            script, _ = begin(machine, number)
            script.bash("ls").save()
            if name == "parts":
                sweep(machine.store)
            script.fail("ls *.log", OUTPUT if fails else "oops").say("Done.").save()
        results.append(measured(machine))
    whole, parts = results
    assert (whole.chart, whole.recurrences) == (parts.chart, parts.recurrences)
    assert whole.trial.given.failures + whole.trial.held.failures == 4


@pytest.mark.slow
def test_an_error_trigger_is_tested_on_repeats_in_the_sessions_that_met_it(machine):
    approve(machine.install(), f'when: {{error: "{ERROR}"}}\nprevents: {{error: "{ERROR}"}}')
    start(machine)
    call = {"tool_name": "Bash", "tool_input": {"command": "ls *.log"}, "error": OUTPUT}
    for number in range(20):
        script = machine.session(session=f"session-{number}").prompt("Go").fail("ls *.log", OUTPUT)
        fix = machine.context("PostToolUseFailure", session=script.session, **call)
        inject(script, fix) if fix else script.fail("ls *.log", OUTPUT)
        script.save()
    found = measured(machine)
    assert (found.verdict, found.trial.given.failures) == ("helps", 0)


@pytest.mark.slow
def test_a_guard_that_helps_is_not_said_to_have_taught(machine):
    approve(machine.install(), "when: {command: rtk}\naction: pause\nprevents: {command: rtk}")
    start(machine)
    call = {"tool_name": "Bash", "tool_input": {"command": "rtk ls"}}
    for number in range(20):
        script = machine.session(session=f"session-{number}").prompt("Go")
        reply = machine.hook("PreToolUse", session=script.session, **call)
        reason = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
        script.call("Bash", reason or "ok", bool(reason), command="rtk ls").save()
    found = measured(machine)
    assert found.trial.given.attempts == found.trial.given.sessions > 0
    assert found.sentence.startswith("It helps as a guard")


def test_an_edit_ends_the_trial_and_undo_does_not_revive_it(on_trial):
    assert "running" in on_trial.run("trial", "list").stdout
    on_trial.learn("globs", ALWAYS, "Quote globs.")
    assert "running" not in on_trial.run("trial", "list").stdout
    assert measured(on_trial).trial is None
    undo(on_trial.store, last_decided(on_trial.store))
    assert not measured(on_trial).trial.running
    assert begin(on_trial, HELD[0])[1]
