"""A state folder that is full, read-only, missing or damaged."""

import ctypes
import json
import os
import shutil
import subprocess
import sys

import pytest

from plasticity.install import launcher
from plasticity.store.lean_log import LeanLog
from tests.support import faults, fleet
from tests.support.damage import damage_table
from tests.support.machine import COMMAND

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


@pytest.mark.slow
def test_hooks_deliver_from_a_read_only_state_folder_and_commands_name_it(read_only):
    assert_delivers(without_override)
    done = start([*COMMAND, "sweep"], without_override)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert str(read_only.paths.state) in done.stderr and "permission" in done.stderr.lower()


@pytest.mark.slow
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
    assert hook(START) == "" and taught.hook_errors()
    assert faults.run(taught, "list").code == 0
    assert_delivers()


@pytest.mark.parametrize("damage", ["header", "truncated", "table"])
@pytest.mark.slow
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
