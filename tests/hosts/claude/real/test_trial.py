"""Trials with the real Claude Code CLI, and a model that errs unless it has been told."""

import uuid

import pytest

from tests.support.model import call, say

pytestmark = pytest.mark.host

RULE = "Pass --safe to the packer."


def model(request):
    if any(message["role"] == "assistant" for message in request.body["messages"]):
        return say("Done.")
    return call("Bash", command="packer --safe" if RULE in request.text else "packer")


def verdicts(machine):
    return {each["id"]: each for each in machine.json("impact")}


def test_a_trial_ends_in_helps_for_the_learning_and_not_for_a_placebo(machine, claude):
    machine.install().program("packer", '[ "$1" = --safe ] || { echo "seal is broken"; exit 1; }')
    for name, text in (("real", RULE), ("placebo", "Be brief in commit messages.")):
        machine.learn(name, "when: {always: true}\nprevents: {error: seal is broken}", text)
        assert machine.owner("trial", "start", name, "--seed", name)[0] == 0
    for number in range(13):
        claude.run("Pack it", model, "--session-id", str(uuid.UUID(int=number, version=4)))
    machine.run("sweep")
    found = verdicts(machine)
    assert (found["real"]["verdict"], found["placebo"]["verdict"]) == ("helps", "too-early")
    assert found["real"]["sessions_reached"] >= found["real"]["trial"]["given"]["sessions"] > 0
    assert (found["real"]["recurrences"], found["placebo"]["recurrences"] > 0) == (0, True)
    assert machine.hook_errors() == ""


def test_stops_reminders_and_fixes_are_read_from_real_transcripts(machine, claude):
    machine.install().program("packer", 'echo "seal is broken"; exit 1')
    prevents = "prevents: {error: seal is broken}"
    machine.learn(
        "guard", f"when: {{command: packer}}\naction: pause\n{prevents}", "seal is broken"
    )
    machine.learn("fix", f"when: {{error: seal is broken}}\n{prevents}", RULE)
    machine.learn("hint", f"when: {{command: packer}}\n{prevents}", "Mind the seal.")
    claude.run("Pack it", [call("Bash", command="packer")] * 4)  # Every other call is paused.
    machine.run("sweep")
    counts = {name: (i["guard_stops"], i["recurrences"]) for name, i in verdicts(machine).items()}
    assert counts == {"guard": (2, 2), "fix": (0, 1), "hint": (0, 1)}


def test_a_subagents_exposure_and_a_headless_ask_are_read_too(machine, claude):
    machine.install().program("packer", "echo packed")
    machine.learn("everywhere", "when: {always: true}", "Be brief.")
    machine.learn("task", "when: {keywords: [postgres, migration]}", "Name each step.")
    machine.learn("asks", "when: {command: packer}\naction: ask\nprevents: {command: packer}", RULE)
    task = {"description": "Look", "prompt": "Find the postgres migration"}
    explore = call("Agent", subagent_type="Explore", run_in_background=False, **task)
    claude.run("Go", [explore, call("Bash", command="packer")])
    machine.run("sweep")
    found = verdicts(machine)
    reach = {name: (i["sessions_reached"], i["subagents_reached"]) for name, i in found.items()}
    assert reach == {"everywhere": (1, 1), "task": (1, 1), "asks": (1, 0)}
    assert (found["asks"]["guard_stops"], found["asks"]["observation"]["after"]["failures"]) == (
        1,
        0,
    )
