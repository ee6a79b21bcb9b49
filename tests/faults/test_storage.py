"""A state folder that is full, read-only, missing or damaged."""

import ctypes
import json
import os
import shutil
import subprocess
import sys

import pytest

from plasticity.install import launcher
from plasticity.learn.projects import project_of
from plasticity.store.lean_log import LeanLog
from tests.support import faults, fleet
from tests.support.damage import damage_table
from tests.support.machine import COMMAND

pytestmark = pytest.mark.slow

IN_FORCE = {"brief": "Be brief.", "no-force": "Never force."}
START = {"hook_event_name": "SessionStart", "session_id": "s"}
PUSH = {
    **START,
    "hook_event_name": "PreToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "git push --force"},
}


def without_override():
    """Root ignores file modes. Without this capability, the program that it runs next does not."""
    if sys.platform == "linux" and os.geteuid() == 0:
        drop_capability, dac_override = 24, 1
        ctypes.CDLL(None).prctl(drop_capability, dac_override, 0, 0, 0)


def start(command, before=None, payload=None):
    options = {"shell": isinstance(command, str), "capture_output": True, "text": True}
    return subprocess.run(command, input=json.dumps(payload), preexec_fn=before, **options)


def hook(payload, before=None):
    done = start(launcher.COMMAND, before, payload)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def assert_delivers(before=None):
    assert "Be brief." in hook(START, before)
    assert '"deny"' in hook(PUSH, before)


@pytest.fixture
def read_only(taught):
    modes = {
        path: path.stat().st_mode for path in [taught.paths.state, *taught.paths.state.rglob("*")]
    }
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    if not start(["touch", taught.paths.state / "probe"], without_override).returncode:
        pytest.skip("file modes do not bind this user")
    yield taught
    for path, mode in modes.items():
        path.chmod(mode)


def test_hooks_deliver_on_a_full_disk(taught):
    assert_delivers(faults.fill_disk)


def test_hooks_deliver_from_a_read_only_state_folder_and_commands_name_it(read_only):
    assert_delivers(without_override)
    done = start([*COMMAND, "sweep"], without_override)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert str(read_only.paths.state) in done.stderr and "permission" in done.stderr.lower()


def test_a_missing_state_folder_is_reported_and_the_files_come_back(taught):
    shutil.rmtree(taught.paths.state)
    assert "state folder is gone" in json.loads(hook(START))["systemMessage"]
    assert hook(PUSH) == ""
    doctor = faults.run(taught, "doctor")
    assert doctor.code == 1 and "plasticity init" in doctor.output
    assert hook(PUSH) == ""
    for command in (("init", "--no-schedule", "--no-backfill"), ("approve", "--all")):
        assert faults.run(taught, *command).code == 0
    assert_delivers()


@pytest.mark.parametrize("kept", [0, 12, -1])
def test_a_truncated_snapshot_is_reported_and_rebuilt(taught, kept):
    taught.paths.snapshot.write_bytes(taught.paths.snapshot.read_bytes()[:kept])
    assert "spare copy is in force" in hook(START)
    assert_delivers()
    done = faults.run(taught, "list")
    assert done.code == 0 and "snapshot was damaged" in done.output
    assert "It is rebuilt" in hook(START) and "snapshot" not in hook(START)
    assert_delivers()


def test_without_any_snapshot_each_session_and_learn_say_so(taught):
    taught.paths.snapshot.unlink()
    taught.paths.spare_snapshot.write_bytes(bytes(4096))
    for event in ("SessionStart", "SessionStart", "UserPromptExpansion"):
        assert "no learning or guard is in force" in taught.hook(event)["systemMessage"]


def test_damage_in_the_middle_of_a_snapshot_is_repaired_too(taught):
    taught.paths.snapshot.write_bytes(taught.paths.snapshot.read_bytes().replace(b"git", b"\0\0\0"))
    assert "snapshot was damaged" in faults.run(taught, "list").output
    assert_delivers()


@pytest.mark.parametrize("command", ["sweep", "digest", "weekly", "rotate", "status"])
def test_a_lost_database_lifts_no_guard_and_each_session_names_it(taught, command):
    assert faults.run(taught, "rotate").code == 0
    taught.paths.database.unlink()
    assert "plasticity restore" in hook(START)
    done = faults.run(taught, command)
    assert done.code == 1 and "plasticity restore" in done.output
    assert all("plasticity restore" in hook(START) for _ in range(2))
    assert_delivers()
    assert faults.run(taught, "restore").code == 0
    assert fleet.in_force(taught) == IN_FORCE and "plasticity restore" not in hook(START)


def test_starting_again_is_told_and_spares_the_good_backup(taught):
    assert faults.run(taught, "rotate").code == 0
    taught.paths.database.unlink()
    assert "no earlier learning" in faults.run(taught, "init", "--no-schedule").output
    assert "no earlier learning" in hook(START)
    taught.store.db.copy_to(taught.paths.state / "backups/daily-2999-01-01.db")
    taught.close()
    for command in ("rotate", "restore"):
        assert faults.run(taught, command).code == 0
    assert_delivers()


def test_a_lost_folder_of_learnings_is_told_and_put_back(taught):
    taught.paths.learnings.rename(taught.home / "elsewhere")
    assert "doctor --fix" in hook(START)
    faults.run(taught, "doctor", "--fix")
    assert_delivers()


def test_the_deletion_of_a_guards_file_is_told(taught):
    taught.paths.learning("no-force").unlink()
    assert "as the file was deleted: no-force" in hook(START)
    faults.run(taught, "proposals")
    assert "as the file was deleted: no-force" in hook(START)
    assert "deleted" not in hook(START)


def test_the_repair_of_a_lost_launcher_is_told(taught):
    launcher.hook_script(taught.paths).unlink()
    assert "launcher was gone" in faults.run(taught, "list").output
    assert "launcher was gone" in hook(START)


def test_the_overview_says_when_the_agent_skips_our_hooks(taught):
    settings = json.loads((path := taught.paths.claude / "settings.json").read_text())
    path.write_text(json.dumps({**settings, "disableAllHooks": True}))
    shown = faults.run(taught).output
    assert f"Not reaching your agent: {path} turns every hook off." in shown
    assert 'Next, mend that: remove "disableAllHooks"' in shown


@pytest.mark.parametrize("left", [None, "Agent|Task"])
def test_a_removed_hook_is_told_and_so_is_its_repair(taught, left):
    settings = json.loads((path := taught.paths.claude / "settings.json").read_text())
    (group,) = settings["hooks"].pop("PreToolUse")
    settings["hooks"] |= {"PreToolUse": [{**group, "matcher": left}]} if left else {}
    path.write_text(json.dumps(settings))
    assert "PreToolUse hook is missing or changed" in hook(START)
    assert "It is put back" in faults.run(taught, "list").output
    assert "guards may have been off" in faults.run(taught, "doctor").output
    assert "missing or changed" not in hook(START)


@pytest.mark.parametrize("settings", ['{"hooks": {},}', "{}"])
def test_an_approval_that_no_hook_delivers_says_so(taught, settings):
    (taught.paths.claude / "settings.json").write_text(settings)
    done = faults.run(taught, "add", "Leave it.", "--path", ".env", "--action", "block")
    assert "Approved, but not in force" in done.output


def test_a_pause_that_cannot_be_recorded_is_told(taught, request):
    taught.learn("stash", "when: {command: git stash}\naction: pause", "Commit instead.")
    taught.close()
    request.getfixturevalue("read_only")
    reply = hook({**PUSH, "tool_input": {"command": "git stash"}}, without_override)
    assert "breaks stash and was not paused" in json.loads(reply)["systemMessage"]


def test_the_owners_own_team_key_is_only_a_note(taught):
    (taught.project / ".claude/plasticity").mkdir(parents=True)
    head = f"when: always\nteam: platform\nscope: '{project_of(str(taught.project)).id}'"
    taught.learn("owned", head, "Page the platform team first.")
    taught.close()
    faults.run(taught, "proposals")
    assert "Page the platform" in taught.context("SessionStart")


@pytest.mark.parametrize("damage", ["header", "truncated", "table"])
def test_a_corrupt_database_leaves_delivery_on_and_is_restored(taught, damage):
    assert faults.run(taught, "rotate").code == 0
    taught.learn("later", "when: always", "Approved after the backup.")
    faults.run(taught, "sweep")
    path = taught.paths.database
    if damage == "table":
        damage_table(taught, "learnings")
    else:
        content = path.read_bytes()
        path.write_bytes(b"x" * 100 + content[100:] if damage == "header" else content[:10_000])

    assert_delivers()
    done = faults.run(taught, "list")
    assert done.code == 1 and "plasticity restore" in done.output
    for command in (("restore",), ("approve", "--all"), ("sweep",)):
        assert faults.run(taught, *command).code == 0
    assert fleet.in_force(taught) == {**IN_FORCE, "later": "Approved after the backup."}
    assert LeanLog(taught.store.db).calls() == 1


def test_an_emptied_database_approves_nothing_and_loses_no_file(taught):
    taught.paths.database.write_bytes(b"")
    assert_delivers()
    assert {each.id for each in fleet.queue(taught)} == IN_FORCE.keys()
    assert not fleet.in_force(taught)
