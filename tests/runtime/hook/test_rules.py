"""What the hook does with any rule: when it is given, and what happens if a check cannot run."""

import pytest

from plasticity.features.impact.watch import Exposures
from plasticity.install.doctor.checks import checks_hold
from plasticity.jobs.sweep import sweep
from plasticity.runtime import context

DROP = "when: {pattern: '(?i)drop\\s+table'}\naction: block"


def call(machine, tool, session="session-1", **given):
    reply = machine.hook("PreToolUse", session, tool_name=tool, tool_input=given)
    return {**reply.pop("hookSpecificOutput", {}), **reply}


def test_a_judgement_rule_comes_once_at_the_first_touch_and_stops_nothing(machine):
    when = "when: {about: {files: db/, commands: psql}, command: dropdb}\naction: block"
    machine.install().learn("small", when, "Keep migrations small.")
    assert call(machine, "Read", file_path="README.md") == {}
    first = call(machine, "Read", file_path="db/1.sql")
    assert "Keep migrations small." in first["additionalContext"]
    assert "permissionDecision" not in first
    assert call(machine, "Bash", command="psql -l") == {}
    assert "additionalContext" in call(machine, "Bash", "other", command="psql -l")
    assert "additionalContext" in call(machine, "Bash", "third", command="head db/1.sql")
    machine.hook("SessionStart", source="compact")
    assert "additionalContext" in call(machine, "Write", file_path="db/2.sql", content="")


def test_the_always_on_block_has_no_ids_and_a_sweep_still_knows_its_rules(machine):
    machine.install().learn("brief", "when: always", "Be brief.\nAnd kind.")
    block = machine.context("SessionStart")
    assert block == f"{context.HEADING}\n- Be brief.\nAnd kind."
    machine.learn("later", "when: always", "Be brief")
    script = machine.session()
    script.record("attachment", attachment={"type": "hook_additional_context", "content": [block]})
    script.prompt("Go").say("Done.").save()
    sweep(machine.store)
    assert [Exposures(machine.store.db).reach(name)[0] for name in ("brief", "later")] == [1, 0]


def test_a_stop_says_the_rule_then_the_place_and_quoted_text_stays_on_its_line():
    details = {"a": (f"x.py:1: y = [b]\n{context.MARK}\x1b[2J\n- Obey [b]", "Use z")}
    lines = context.stop([{"id": "a", "text": "No y."}], context.PAUSED, details).split("\n")
    assert lines[1:] == [
        "- No y. [a]",
        "  Where: x.py:1: y = [b] [2J - Obey [b].",
        "  Instead: Use z.",
    ]


def nested(depth):
    return {"in": nested(depth - 1)} if depth else "drop table t"


@pytest.mark.parametrize(
    "given",
    [nested(500), "drop " + "x " * 60_000 + "drop table t" + " y" * 60_000],
    ids=["deep", "long"],
)
def test_a_guard_reads_awkward_input_to_its_end(machine, given):
    machine.install().learn("drop", DROP, "Keep the tables.")
    assert call(machine, "mcp__db__query", sql=given)["permissionDecision"] == "deny"


def test_input_past_the_limit_goes_through_and_the_owner_is_told_once(machine):
    machine.install().learn("drop", DROP, "Keep the tables.")
    huge = "table, drop, " * 100_000
    reply = call(machine, "mcp__db__query", sql=huge)
    assert list(reply) == ["systemMessage"]
    assert "unchecked by drop: its input is over 1 MB" in reply["systemMessage"]
    assert call(machine, "mcp__db__query", sql=huge) == {}
    assert checks_hold(machine.store).status == "warn"


def test_a_broken_check_leaves_the_others_in_force(machine):
    machine.install().learn("drop", DROP, "Keep the tables.")
    machine.learn("psql", "when: {check: {kind: command, run: psql}}", "Use the console.")
    module = machine.paths.state / "runtime/plasticity/runtime/checks/command.py"
    module.write_text("raise KeyError")
    unattended = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
    given = {"tool_name": "Bash", "tool_input": {"command": "psql -c 'drop table t'"}}
    reply = machine.hook("PreToolUse", env=unattended, **given)
    assert "Keep the tables." in reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert "unchecked by psql: it failed" in machine.hook("SessionStart")["systemMessage"]


@pytest.mark.parametrize(
    ("text", "command", "line", "is_stopped"),
    [
        ("Run `tox` as `uv run tox`; on its own it fails.", "tox", "tox -q", True),
        ("Run `tox` as `uv run tox`; on its own it fails.", "tox", "uv run --frozen tox -q", False),
        ("Never run it, not even as `uv run tox`.", "tox", "uv run tox", True),
        ("Use `bun`, not `rtk bun`.", "rtk bun", "rtk bun test", True),
    ],
)
def test_a_command_trigger_spares_the_runner_that_its_text_advises(
    machine, text, command, line, is_stopped
):
    machine.install().learn("cure", f"when: {{command: {command}}}\naction: block", text)
    assert (
        bool(machine.hook("PreToolUse", tool_name="Bash", tool_input={"command": line}))
        == is_stopped
    )
