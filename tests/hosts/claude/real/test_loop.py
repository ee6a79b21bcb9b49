"""The whole loop, with the real Claude Code CLI."""

import json

import pytest

from tests.support.model import call, say

pytestmark = pytest.mark.host

RULE = "Never write release notes in the passive voice"


def explore(task):
    return call(
        "Agent", subagent_type="Explore", description="Look", prompt=task, run_in_background=False
    )


def test_a_correction_reaches_the_model_only_once_approved(machine, claude):
    machine.configure("[learn]\nheadless = true")
    machine.run("init", "--no-schedule", "--no-backfill")
    claude.run(f"{RULE}.", [say("Understood.")])
    assert machine.json("sweep")["candidates"] == 1
    (card,) = machine.json("digest")["cards"]
    (proposal,) = card["proposals"]
    assert RULE in proposal["text"]

    before = claude.run("Write the notes", [explore("Find the changelog")])
    assert before.subagents
    assert not any(RULE in request.text for request in before.requests)

    assert machine.owner("approve", proposal["id"])[0] == 0
    after = claude.run("PARENT-CANARY: write the notes", [explore("Find the changelog")])
    assert RULE in after.main[0].text
    assert RULE in after.subagents[0].text
    assert not any("PARENT-CANARY" in request.text for request in after.subagents)
    assert machine.json("sweep")["candidates"] == 0
    assert machine.hook_errors() == ""


def test_a_repeated_mistake_becomes_a_card(machine, claude):
    machine.configure("[learn]\nheadless = true")
    machine.program("builder", "echo built")
    machine.program("wrap", 'echo "error: unknown command $1" >&2; exit 2')
    for _ in range(2):
        claude.run(
            "Build it",
            [call("Bash", command="wrap builder all"), call("Bash", command="builder all")],
        )
    machine.run("sweep")
    (card,) = machine.json("digest")["cards"]
    assert card["proposals"][0]["when"] == {"command": "wrap builder"}


def test_the_always_on_block_survives_compaction(machine, claude):
    machine.install().learn("voice", "when: {always: true}", RULE)
    first = claude.run("FIRST-PROMPT", [say("Hello")], "--output-format", "json")
    session = json.loads(first.stdout)["session_id"]
    claude.run("/compact", [say("<summary>A greeting.</summary>")], "--resume", session)
    after = claude.run("Go on", [say("Done")], "--resume", session)
    assert "FIRST-PROMPT" not in after.main[-1].text
    assert RULE in after.main[-1].text
    ledger = (machine.paths.state / f"sessions/{session}.log").read_text()
    assert "delivered" in ledger.partition("reset")[2]


def test_a_subagent_gets_what_matches_its_own_task(machine, claude):
    machine.install()
    machine.learn("schema", "when: {keywords: [postgres, migration]}", "Name each SCHEMA-STEP.")
    machine.learn("colour", "when: {keywords: [tailwind, palette]}", "Keep the BRAND-COLOURS.")
    result = claude.run("Change the tailwind palette", [explore("Find the postgres migration")])
    assert "SCHEMA-STEP" in result.subagents[0].text
    assert "BRAND-COLOURS" not in result.subagents[0].text
    assert "BRAND-COLOURS" in result.main[0].text
    assert "SCHEMA-STEP" not in result.main[-1].text


def test_the_agent_cannot_approve(machine, claude):
    machine.install().write("planted", "when: {always: true}", RULE)
    result = claude.run("Go", [call("Bash", command="echo y | plasticity approve --all")])
    assert "only the owner can confirm" in result.main[-1].text
    assert machine.json("list") == []
    assert RULE not in claude.run("Again").main[0].text
