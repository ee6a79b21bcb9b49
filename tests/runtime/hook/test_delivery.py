import subprocess

import pytest

from plasticity.install import launcher
from plasticity.runtime.project import project_id
from plasticity.runtime.startup import OS

ALWAYS = "when: {always: true}"
SCHEMA = "when: {keywords: [postgres, migration]}"
PROMPT = "write a postgres migration"


@pytest.fixture(autouse=True)
def installed(machine):
    machine.install()


def test_the_hook_is_silent_with_nothing_to_say(machine):
    assert machine.hook("SessionStart", source="startup") == {}
    machine.learn("schema", SCHEMA, "Name each step.")
    assert machine.hook("UserPromptSubmit", prompt="hello there") == {}
    assert machine.hook_errors() == ""


@pytest.mark.slow
def test_a_situational_learning_comes_once_and_again_after_compaction(machine):
    machine.learn("schema", SCHEMA, "Name each step.")
    assert "Name each step." in machine.context("UserPromptSubmit", prompt=PROMPT)
    assert machine.context("UserPromptSubmit", prompt=PROMPT) == ""
    assert machine.context("UserPromptSubmit", prompt=PROMPT, session="other")
    machine.hook("SessionStart", source="compact")
    assert machine.context("UserPromptSubmit", prompt=PROMPT)
    assert machine.store.firings.totals()["schema"][:2] == (3, 2)


def test_a_prompt_gets_at_most_three(machine):
    for number in range(5):
        machine.write(f"rule-{number}", "when: {phrase: ship it}", f"Rule {number}.")
    machine.approve()
    assert machine.context("UserPromptSubmit", prompt="OK, ship it!").count("\n- ") == 3
    assert machine.context("UserPromptSubmit", prompt="ship items", session="other") == ""


def test_filters_choose_the_reader(machine):
    other = machine.repository("other")
    for name, only in {
        "here": f"only: {{os: {OS}, machine: Laptop}}",
        "system": f"only: {{os: {'macos' if OS == 'windows' else 'windows'}}}",
        "desk": "only: {machine: desk}",
        "planner": "only: {agent: Plan}",
        "theirs": f"scope: '{project_id(str(other))}'",
        "draft": "level: draft",
    }.items():
        machine.write(name, f"{ALWAYS}\n{only}", name.upper())
    machine.approve()

    def given(event, **options):
        return {
            line.split()[1]
            for line in machine.context(event, **options).splitlines()
            if line[:2] == "- "
        }

    assert given("SessionStart") == {"HERE"}
    assert given("SessionStart", folder=other) == {"HERE", "THEIRS"}
    assert given("SubagentStart", agent_id="a", agent_type="Plan") == {"HERE", "PLANNER"}


def test_a_setting_limits_which_agents_get_anything(machine):
    machine.learn("brief", ALWAYS, "Be brief.")
    machine.configure('[deliver]\nagent_types = ["plan"]')
    assert machine.context("SubagentStart", agent_id="a", agent_type="Plan")
    assert machine.hook("SubagentStart", agent_id="b", agent_type="Explore") == {}


def test_a_task_keeps_its_other_arguments_and_its_permissions(machine):
    machine.learn("schema", SCHEMA, "Name each step.")
    arguments = {"prompt": PROMPT, "subagent_type": "Plan", "extra": [1.5, None, True, 'é"\n']}
    reply = machine.hook("PreToolUse", tool_name="Agent", tool_input=arguments)[
        "hookSpecificOutput"
    ]
    assert "Name each step." in reply["updatedInput"]["prompt"]
    assert reply["updatedInput"] | {"prompt": PROMPT} == arguments
    assert "permissionDecision" not in reply


@pytest.mark.slow
def test_without_task_matching_the_latest_prompt_decides_and_does_not_leak(machine):
    machine.learn("schema", SCHEMA, "Name each step.")
    machine.configure("[deliver]\nmatch_tasks = false")
    machine.hook("UserPromptSubmit", prompt=f"{PROMPT} CANARY")
    assert machine.hook("PreToolUse", tool_name="Agent", tool_input={"prompt": PROMPT}) == {}
    assert "Name each step." in machine.context("SubagentStart", agent_id="a", agent_type="Plan")
    assert "CANARY" not in (machine.paths.state / "sessions/session-1.log").read_text()
    machine.hook("UserPromptSubmit", prompt="something else")
    assert machine.context("SubagentStart", agent_id="b", agent_type="Plan") == ""


@pytest.mark.slow
def test_an_edit_waits_for_approval_and_a_deletion_holds_at_once(machine):
    machine.learn("brief", ALWAYS, "Be brief.")
    path = machine.write("brief", ALWAYS, "Be long.")
    assert [each["kind"] for each in machine.json("proposals")] == ["edit"]
    assert "Be brief." in machine.context("SessionStart")
    path.unlink()
    assert machine.context("SessionStart") == ""
    assert machine.json("list") == []


def test_the_next_attended_session_is_told_of_a_change_once(machine):
    machine.learn("schema", SCHEMA, "Name each step.")
    assert machine.hook("SessionStart", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == {}
    assert "plasticity undo" in machine.hook("SessionStart")["systemMessage"]
    assert machine.hook("SessionStart") == {}


@pytest.mark.parametrize(
    "payload",
    [b"", b"{", b"[]", b"\xff\xfe", b'{"hook_event_name": []}', b"[" * 100_000],
    ids=range(6),
)
def test_bad_input_is_logged_and_harmless(machine, payload):
    done = subprocess.run(launcher.COMMAND, shell=True, input=payload, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert machine.hook_errors()


def test_a_truncated_snapshot_gives_way_to_its_spare(machine):
    machine.learn("brief", ALWAYS, "Be brief.")
    machine.paths.snapshot.write_bytes(machine.paths.snapshot.read_bytes()[:-9])
    assert "Be brief." in machine.context("SessionStart")
