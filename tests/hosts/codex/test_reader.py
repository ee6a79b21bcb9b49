"""What is particular to Codex's rollouts, old and new."""

import json

import pytest

from plasticity.domain.events import Call, Turn
from plasticity.hosts import transcripts
from plasticity.jobs.sweep import sweep
from plasticity.runtime.context import MARK
from tests.support.histories import Rollout


@pytest.fixture
def root(tmp_path):
    return tmp_path / "sessions"


def read(session, kind):
    return [event for event in transcripts.read(session.save().path) if isinstance(event, kind)]


def ran(command, code=0):
    return {"kind": "CommandExecution", "command": ["sh", "-lc", command], "exit_code": code}


@pytest.mark.parametrize("old", [False, True])
def test_only_what_was_typed_is_the_owners(root, old):
    session = Rollout(root, "/work", old=old).message("user", "# AGENTS.md\nNever use tabs.")
    session.prompt("# Files mentioned by the user:\n## a.py\n## My request for Codex:\nMend it")
    session.message("user", f"<hook_prompt>{MARK} Always lint.</hook_prompt>")
    session.message("developer", "Always be brief.").say("Done.")
    session.add("compacted", replacement_history=[{"role": "user", "content": "Mend it"}])
    assert [turn.text for turn in read(session.prompt("Thanks"), Turn)] == ["Mend it", "Thanks"]


@pytest.mark.parametrize("old", [False, True])
def test_a_forks_copies_count_once(root, store, old):
    parent = Rollout(root, "/work", old=old).prompt("Go").run("make", code=1, call_id="c1").save()
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    start = {} if old else {"subagent_history_start_ordinal": 6}
    fork = Rollout(root, "/work", parent.at, old, source=source, forked_from_id=parent.id, **start)
    fork.prompt("Go").run("make", code=1, call_id="c1").run("ls").save()
    counts = sweep(store, root)
    assert (counts.sessions, counts.tool_calls, counts.errors, counts.owner_turns) == (1, 2, 1, 1)


def test_a_script_is_one_call_with_each_thing_that_it_did(root, store):
    changes = {"/work/a.py": {"type": "add", "content": "x\n"}, "/work/b.py": {"type": "delete"}}
    items = ran("make", 2), {"kind": "FileChange", "changes": changes}
    session = Rollout(root, "/work").call("exec", "await work()", "Script completed", *items)
    found = [(call.command or call.path, call.is_error) for call in read(session, Call)]
    assert found == [("make", True), ("/work/a.py", False), ("/work/b.py", False)]
    counts = sweep(store, root)
    assert (counts.tool_calls, counts.errors, counts.hidden_errors) == (1, 0, 1)


def test_a_command_that_we_denied_in_a_script_is_known_by_its_text(root):
    script = f"text(await tools.exec_command({json.dumps({'cmd': 'npm i'})}))"
    said = [
        "Script failed\nOutput:\n",
        f"Script error:\nCommand blocked by PreToolUse hook: {MARK}",
    ]
    (call,) = read(Rollout(root, "/work").call("exec", script, [{"text": t} for t in said]), Call)
    assert (call.command, call.stopped) == ("npm i", True)


def test_a_slow_command_fails_at_the_poll_that_sees_it_end(root):
    session = Rollout(root, "/work")
    session.call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\na")
    session.call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nb")
    found = [(call.command, call.is_error, call.output) for call in read(session, Call)]
    assert found == [("make", True, "ab"), ("", False, "")]


def test_a_command_that_outlasts_its_turn_comes_once(root):
    script = 'text(await tools.exec_command({cmd: "make"}))'
    session = Rollout(root, "/work").call("exec", script, '{"session_id": 7}').say("Started.")
    assert [call.command for call in read(session.item(**ran("make")), Call)] == ["make"]


def test_a_patch_of_several_files_fails_once(root, machine):
    patch = "*** Begin Patch\n*** Delete File: a\n*** Delete File: b\n*** End Patch"
    Rollout(root, "/work").call("apply_patch", patch, "apply_patch verification failed").save()
    sweep(machine.store, root)
    assert machine.store.db.execute("SELECT calls, errors FROM rollups").fetchall() == [(1, 1)]
