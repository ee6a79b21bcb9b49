import copy
import os
import time

import pytest

from plasticity.jobs.sweep import sweep
from plasticity.runtime.project import project_id
from plasticity.store.lean_log import LeanLog


def kept_bytes(machine):
    return b"".join(path.read_bytes() for path in machine.paths.state.glob("plasticity.db*"))


@pytest.mark.slow
def test_a_second_sweep_adds_nothing(machine):
    machine.session().prompt("Never commit to main").fail("make", "boom").bash("ls").save()
    counts = {"sessions": 1, "tool_calls": 2, "errors": 1, "owner_turns": 1, "candidates": 1}
    assert counts.items() <= machine.json("sweep").items()
    assert counts.keys() <= (again := machine.json("sweep")).keys()
    assert not any(again.values())


def test_a_session_that_grows_is_read_on(machine, store):
    script = machine.session().prompt("go").fail("make", "boom")
    result = script.records.pop()
    script.save()
    assert (sweep(store).tool_calls, LeanLog(store.db).calls()) == (1, 1)
    script.records.append(result)
    script.prompt("more").save()
    counts = sweep(store)
    assert (counts.sessions, counts.tool_calls, counts.errors, counts.owner_turns) == (0, 0, 1, 1)
    assert store.db.execute("SELECT calls, errors FROM rollups").fetchall() == [(1, 1)]


def test_a_replaced_transcript_is_read_again(machine, store):
    script = machine.session().prompt("a long first prompt " * 50).bash("ls").save()
    sweep(store)
    script.path.unlink()
    script.prompt("new").bash("pwd").save()
    assert sweep(store).tool_calls == 1


def test_each_call_counts_once_in_every_layout_and_across_forks(machine, store):
    main = machine.session().prompt("go").bash("main")
    nested = main.subagent("Explore").prompt("task").bash("nested")
    for record in nested.records[1:]:
        main.record("progress", data={"type": "agent_progress", "agentId": "n", "message": record})
    only_in_progress = machine.session().bash("progress")
    for record in only_in_progress.records:
        main.record("progress", data={"type": "agent_progress", "agentId": "p", "message": record})
    main.records += machine.session(isSidechain=True).prompt("task").bash("inline").records
    sibling = machine.session(session=main.session, isSidechain=True).prompt("task").bash("sibling")
    sibling.path = main.path.with_name("agent-1.jsonl")
    fork = machine.session()
    fork.records = copy.deepcopy(main.records)
    for script in (main, nested, sibling, fork.bash("forked")):
        script.save()
    counts = sweep(store)
    assert (counts.sessions, counts.tool_calls, counts.owner_turns) == (2, 6, 1)
    in_main = store.db.execute("SELECT program FROM observations WHERE agent_type = ''")
    assert sorted(in_main) == [("forked",), ("main",)]


def test_headless_sessions_teach_only_when_asked(machine, store):
    machine.session(entrypoint="sdk-cli").prompt("Never squash commits").save()
    machine.session(entrypoint="claude-vscode").prompt("Never amend commits").save()
    machine.session(entrypoint=None).prompt("Never delete branches").save()
    assert sweep(store).candidates == 2
    machine.session(entrypoint="sdk-py").prompt("Never rewrite history").save()
    assert sweep(machine.configure("[learn]\nheadless = true")).candidates == 1


def test_an_excluded_project_leaves_nothing_until_it_is_included(machine):
    secret = machine.repository("secret-work")
    machine.session(secret).prompt("Never mention the merger").bash("ls").save()
    assert sweep(machine.configure('[learn]\nexclude = ["~/Secret-*"]')).sessions == 0
    assert b"merger" not in kept_bytes(machine)
    assert sweep(machine.configure("")).sessions == 1


@pytest.mark.slow
def test_forget_removes_the_text_and_does_not_read_it_again(machine):
    script = machine.session().prompt("Never mention the merger").save()
    machine.session(machine.repository("other")).prompt("Never skip the linter").save()
    machine.run("sweep")
    machine.run("digest")
    machine.run("forget", project_id(str(machine.project)))
    script.prompt("Never name the merger partner").save()
    machine.run("sweep")
    assert [each["text"] for each in machine.json("proposals")] == ["Never skip the linter."]
    assert b"merger" not in kept_bytes(machine)


def test_the_log_keeps_inputs_only_when_asked(machine, store):
    machine.session().bash("cd app && A=1 deploy --to INPUT", "OUTPUT").save()
    sweep(store)
    assert store.db.execute("SELECT program FROM observations").fetchall() == [("deploy",)]
    assert b"INPUT" not in kept_bytes(machine)
    assert b"OUTPUT" not in kept_bytes(machine)
    machine.session().bash("deploy INPUT --password hunter22", "OUTPUT").save()
    sweep(machine.configure("[log]\ndetails = true"))
    assert b"deploy INPUT --password [redacted]\nOUTPUT" in kept_bytes(machine)


def test_rows_expire_and_rollups_stay(machine, store):
    machine.session().bash("ls").save()
    sweep(store)
    store.clock = lambda: time.time() + 32 * 86_400
    sweep(store)
    assert store.db.execute("SELECT count(*) FROM observations").fetchone() == (0,)
    assert LeanLog(store.db).calls() == 1


@pytest.mark.slow
def test_days_leaves_older_transcripts_for_later(machine):
    old = machine.session().prompt("old").save()
    os.utime(old.path, (0, time.time() - 10 * 86_400))
    assert machine.json("sweep", "--days", "3")["sessions"] == 0
    assert machine.json("sweep", "--all")["sessions"] == 1


@pytest.mark.slow
def test_a_missing_folder_is_an_error(machine):
    done = machine.run("sweep", "--from", "nowhere", check=False)
    assert (done.returncode, "nowhere is not a folder" in done.stderr) == (1, True)
