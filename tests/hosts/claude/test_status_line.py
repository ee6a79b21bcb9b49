import json
import subprocess

import pytest

from plasticity.install import launcher

THEIRS = {"type": "command", "command": "printf '\\033[1m%s' \"it's $(wc -c | tr -d ' ')\""}


@pytest.mark.slow
def test_it_joins_the_users_line_and_gives_it_back(machine):
    path = machine.paths.claude / "settings.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"statusLine": THEIRS}))
    machine.install().learn("voice", "when: {always: true}", "Be brief.")
    machine.learn("index", "when: {keywords: [postgres]}", "Explain the query first.")
    for _ in range(2):
        machine.run("statusline", "--install")

    def shown():
        command = json.loads(path.read_text())["statusLine"]["command"]
        options = {"shell": True, "env": machine.env, "capture_output": True, "text": True}
        return subprocess.run(command, input='{"session_id":"s"}', **options).stdout

    machine.hook("SessionStart", session="s")
    assert shown() == "\x1b[1mit's 18 | recall: 0\n"
    for session in ("s", "another"):
        machine.hook("UserPromptSubmit", session=session, prompt="Tune the postgres index")
    machine.hook("SubagentStart", session="s", agent_id="a", agent_type="Plan")
    assert shown().endswith("recall: 1\n")
    launcher.remove(machine.paths)  # As on a machine that only has the synced settings.
    assert shown() == "\x1b[1mit's 18"
    machine.run("uninstall")
    assert json.loads(path.read_text()) == {"statusLine": THEIRS}


def test_bad_input_still_gives_a_line(machine):
    assert machine.run("statusline", input="[").stdout == "recall: 0\n"
