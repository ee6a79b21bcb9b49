import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from plasticity.hosts.claude import hooks

SUBAGENT = {"agent_id": "a1", "agent_type": "Explore"}
FINISH = "when: {finish: {edited: 'src/**', run: pytest}}"


@pytest.fixture(autouse=True)
def installed(machine):
    machine.install()
    yield
    assert machine.hook_errors() == ""


def before(machine, command, **payload):
    reply = machine.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **payload)
    return reply.get("hookSpecificOutput", {})


def reminded(machine, command, **payload):
    lines = before(machine, command, **payload).get("additionalContext", "").splitlines()
    return [line.rpartition("[")[2][:-1] for line in lines[1:]]


def edit(machine, path, **payload):
    arguments = {"file_path": f"{machine.project}/{path}"}
    machine.hook("PostToolUse", tool_name="Edit", tool_input=arguments, **payload)


@pytest.mark.slow
def test_block_holds_every_time_and_in_subagents_that_get_no_context(machine):
    machine.configure('[deliver]\nagent_types = ["Plan"]')
    machine.learn("no-force", "when: {command: git push --force}\naction: block", "Never force.")
    machine.learn("tidy", "when: {command: git}", "Be tidy.")
    for payload in ({}, {}, SUBAGENT):
        reply = before(machine, "sudo bash -c 'git push --force'", **payload)
        assert reply["permissionDecision"] == "deny"
        assert reply["permissionDecisionReason"].endswith("\n- Never force. [no-force]")
        assert "additionalContext" not in reply
    assert before(machine, "git status", **SUBAGENT) == {}
    assert reminded(machine, "git status") == ["tidy"]


@pytest.mark.parametrize("tool", ["Bash", "Monitor", "PowerShell"])
def test_a_guard_and_a_check_hold_in_every_tool_that_runs_a_shell(machine, tool):
    machine.learn("guard", "when: {command: \u201cgit reset --hard\u201d}\naction: block", "No.")
    machine.learn("check", "when: {check: {kind: command, run: git push --force}}", "Never.")
    lines = {"sleep 1; git reset --hard": True, "git push -f": True, "git push": False}
    for line, stops in lines.items():
        reply = machine.hook("PreToolUse", tool_name=tool, tool_input={"command": line})
        assert bool(reply) == stops


def test_the_owner_is_told_once_of_a_line_that_a_check_could_not_read(machine):
    machine.learn("drop", "when: {check: {kind: command, run: dropdb}}", "Keep the data.")
    call = {"tool_name": "Bash", "tool_input": {"command": "$(" * 600 + "dropdb x" + ")" * 600}}
    assert "too deeply nested" in machine.hook("PreToolUse", **call)["systemMessage"]
    assert machine.hook("PreToolUse", **call) == {}


def test_pause_stops_each_agent_once_until_it_may_have_forgotten(machine):
    machine.learn("pnpm", "when: {command: npm}\naction: pause", "Use pnpm.")

    def attempts(**payload):
        return [before(machine, "npm i", **payload).get("permissionDecision") for _ in range(2)]

    assert attempts() == attempts(**SUBAGENT) == ["deny", None]
    machine.hook("SessionStart", source="compact")
    assert attempts() == ["deny", None]
    ledger = machine.paths.state / "sessions/session-1.log"
    rows = [row.partition("\t")[2] for row in ledger.read_text().splitlines(keepends=True)]
    ledger.write_text("".join(f"{int(time.time()) - 3600}\t{row}" for row in rows))
    assert attempts() == ["deny", None]


def test_a_pause_that_cannot_be_recorded_only_reminds(machine):
    machine.learn("pnpm", "when: {command: npm}\naction: pause", "Use pnpm.")
    (machine.paths.state / "sessions/session-1.log").mkdir(parents=True)
    reply = before(machine, "npm i")
    assert "permissionDecision" not in reply
    assert "Use pnpm." in reply["additionalContext"]


def test_ask_tells_both_the_owner_and_the_model(machine):
    machine.learn("prod", "when: {pattern: prod}\naction: ask", "Check first.")
    reply = before(machine, "deploy prod")
    assert reply["permissionDecision"] == "ask"
    assert "[prod]" in reply["permissionDecisionReason"]
    assert "[prod]" in reply["additionalContext"]


def test_reminders_are_one_a_domain_three_a_call_and_not_repeated(machine):
    for name in "abcd":
        machine.write(name, f"when: {{command: make}}\ndomain: {name}", f"Rule {name}.")
    machine.write("z", "when: {command: make}\ndomain: a\nlevel: permanent", "Rule z.")
    machine.write("p", "when: {command: make}\ndomain: a\npassive: true", "Rule p.")
    machine.approve()
    assert [reminded(machine, "make") for _ in range(3)] == [["z", "b", "c", "p"], ["d"], []]


def test_a_guard_keeps_to_its_project_and_ends_with_its_file(machine):
    machine.learn("here", "when: {command: make}\naction: block", "No.")
    machine.learn("there", "when: {command: ls}\naction: block\nscope: '0123456789ab'", "No.")
    machine.paths.learning("here").unlink()
    assert before(machine, "make; ls") == {}


@pytest.mark.slow
def test_a_known_error_brings_its_fix_a_few_times_a_turn(machine):
    machine.learn("db", "when: {error: connection refused}", "Run make db.")
    call = {"tool_name": "Bash", "tool_input": {"command": "make test | tail"}, "prompt_id": "1"}
    assert "[db]" in machine.context(
        "PostToolUse", **call, tool_response={"stdout": "Connection refused"}
    )
    assert machine.context("PostToolUseFailure", **call, error="timed out") == ""
    failures = [
        machine.context("PostToolUseFailure", **call, error="connection refused") for _ in "123"
    ]
    assert ["[db]" in each for each in failures] == [True, True, False]


def test_an_edit_that_the_client_refused_is_an_error_too(machine):
    machine.learn("reread", "when: {error: String to replace not found}", "Read it again.")
    refused = {"tool_name": "Edit", "tool_response": "<tool_use_error>String to replace not found"}
    assert "[reread]" in machine.context("PostToolBatch", tool_calls=[refused])
    assert "PostToolBatch" in hooks.wanted(machine.store)


@pytest.mark.slow
def test_a_finish_check_sends_the_agent_back_once_a_turn(machine):
    machine.learn("tests", FINISH, "Test it.")
    edit(machine, "README.md")
    assert machine.hook("Stop", prompt_id="1") == {}
    edit(machine, "src/a.py", **SUBAGENT)
    assert "Test it. (Run `pytest`.) [tests]" in machine.context("Stop", prompt_id="1")
    edit(machine, "src/a.py")
    assert machine.hook("Stop", prompt_id="1") == {}
    assert machine.hook("Stop", prompt_id="2", stop_hook_active=True) == {}
    assert "[tests]" in machine.context("Stop", prompt_id="2")
    assert machine.hook("Stop", prompt_id="3") == {}


@pytest.mark.slow
def test_only_a_run_after_the_edit_meets_a_finish_check(machine):
    machine.learn("tests", FINISH, "Run pytest.")
    run = {"tool_name": "Bash", "tool_input": {"command": "uv run pytest"}}
    edit(machine, "src/a.py")
    machine.hook("PostToolUseFailure", **run, error="1 failed")
    assert machine.hook("Stop") == {}
    edit(machine, "src/a.py", **SUBAGENT)
    assert machine.hook("SubagentStop", agent_id="a1", agent_type="") == {}
    assert "[tests]" in machine.context("SubagentStop", **SUBAGENT)


def test_hooks_are_registered_only_for_the_tools_that_learnings_name(machine):
    def registered():
        found = json.loads((machine.paths.claude / "settings.json").read_text())["hooks"]
        return {event: found[event][0].get("matcher") for event in found if "Tool" in event}

    assert registered() == {"PreToolUse": "Agent|Task"}
    machine.learn("a", "when: {pattern: '^WebFetch .*internal'}", "Careful.")
    machine.learn("b", "when: {command: npm}", "Use pnpm.")
    assert registered() == {"PreToolUse": "Agent|Bash|Monitor|PowerShell|Task|WebFetch"}
    machine.learn("c", "when: {pattern: internal}", "Careful.")
    assert registered() == {"PreToolUse": None}


def test_a_bad_pattern_is_refused_and_the_rest_is_approved(machine):
    machine.write("bad", "when: {pattern: 'a(?=b)'}\naction: block", "No.")
    machine.write("good", "when: {pattern: '(a+)+$'}\naction: block", "No.")
    ((name, reason),) = machine.approve().failed
    assert (name, "lookaround" in reason) == ("bad", True)
    assert before(machine, "a" * 5000 + "!") == {}
    assert before(machine, "aaa")["permissionDecision"] == "deny"


@pytest.mark.slow
def test_fifty_hooks_at_once_lose_no_count(machine):
    machine.learn("no-force", "when: {command: git push --force}\naction: block", "No.")
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(lambda _: before(machine, "git push --force"), range(50)))
    assert {reply["permissionDecision"] for reply in replies} == {"deny"}
    assert machine.store.firings.totals()["no-force"].times == 50
    assert machine.run("statusline", input='{"session_id": "session-1"}').stdout == "recall: 50\n"
