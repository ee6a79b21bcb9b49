"""Folders with spaces and other scripts, Windows paths, and consoles that are not UTF-8."""

import json
import subprocess

import pytest

from plasticity.install import launcher
from plasticity.runtime.project import project_id
from tests.support import faults, fleet
from tests.support.machine import COMMAND

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
TEXT = "Пиши кратко, 简短 ✓."


def run(machine, *args):
    done = faults.run(machine, *args)
    assert done.code == 0, done.output
    return done.output


@pytest.mark.parametrize("env", [{}, ASCII], ids=["utf-8", "ascii"])
@pytest.mark.slow
def test_the_whole_loop_runs_in_folders_with_spaces_and_other_scripts(new_machine, env):
    machine = new_machine("Zoë O'Neil [дом] 家 #1 100%")
    folder = machine.repository("мой проект 项目")
    run(machine, "init", "--no-schedule", "--no-backfill")
    machine.session(folder).prompt("Add a column.").say("Done.").prompt(fleet.RULE).save()
    scope = f'scope: "{project_id(str(folder))}"'
    machine.write("docs", f"when: {{path: 'док и/*.md'}}\naction: block\n{scope}", TEXT)
    run(machine, "sync", "init", machine.home / "общая папка")
    script = [launcher.cli_script(machine.paths), "sweep"]
    subprocess.run(script, env=machine.env | env, cwd=folder, check=True, capture_output=True)
    for command in (("approve", "--all"), ("rotate",), ("restore",), ("sync",)):
        run(machine, *command)

    assert set(fleet.in_force(machine).values()) == {TEXT, fleet.RULE}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(folder / "док и/план.md")}}
    reply = machine.hook("PreToolUse", folder=folder, env=env, **edit)["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny" and TEXT in reply["permissionDecisionReason"]
    assert "мой проект 项目" in run(machine, "projects")
    assert not machine.hook_errors()


def test_windows_transcripts_are_grouped_by_their_folder_and_backtested(machine):
    folder = r"C:\Users\Zoë Smith\new app"
    for _ in range(2):
        script = machine.session(folder).prompt("Add a column.").edit(rf"{folder}\db\001.sql")
        script.say("Done.").prompt(fleet.RULE).save()
        script.path.write_bytes(script.path.read_bytes().replace(b"\n", b"\r\n"))
    run(machine, "sweep")
    assert [each.name for each in machine.store.sessions.projects()] == ["new app"]
    assert [(each.text, each.sessions) for each in fleet.queue(machine)] == [(fleet.RULE, 2)]
    machine.learn("sql", "when: {path: 'db/*.sql'}", "Add a new migration instead.")
    assert json.loads(run(machine, "backtest", "sql", "--json"))["fired_in_sessions"] == 2


@pytest.mark.parametrize("env", [ASCII, {"PYTHONIOENCODING": "cp1252"}], ids=["ascii", "cp1252"])
@pytest.mark.slow
def test_a_console_that_is_not_utf_8_gets_readable_text_and_exact_json(machine, env):
    machine.learn("brief", "when: always", f"Be brief. {TEXT}")

    def output(*args):
        return subprocess.check_output([*COMMAND, *args], env=machine.env | env)

    assert b"Be brief." in output("show", "brief")
    assert json.loads(output("list", "--json"))[0]["text"].endswith(TEXT)
