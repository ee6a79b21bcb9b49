"""With the Bash sandbox on, the agent's shell cannot write to the state folder."""

import json
import subprocess
import tempfile

import pytest

from plasticity.runtime.reports import REPORTS
from tests.support.model import call

pytestmark = pytest.mark.host


@pytest.fixture
def sandboxed(machine, need):
    for name in ("bwrap", "socat"):
        (machine.bin / name).symlink_to(need(name))
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    if subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("no sandbox can be made here")
    machine.paths.claude.mkdir()
    sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    (machine.paths.claude / "settings.json").write_text(json.dumps({"sandbox": sandbox}))
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # For its sockets' names.
        machine.env["TMPDIR"] = short
        yield machine.install()


@pytest.mark.exhaustive
def test_every_slash_command_is_answered_with_no_model_call(sandboxed, machine, claude):
    for number in range(80):
        machine.write(f"rule-{number:03}", f"when: {{command: tool{number}}}", f"Mind {'it ' * 30}")
    machine.approve()

    touch = call("Bash", command=f"touch {machine.paths.state}/probe")
    told = claude.run("Try it", [touch]).main[-1].text
    assert "Read-only file system" in told

    words = {"observe": "fix --type index", "instinct-export": "out.json"}
    shown = {name: claude.run(f"/{name} {words.get(name, '')}") for name in REPORTS}
    for name, result in shown.items():
        assert result.requests == [], name
        assert "blocked by hook" in result.stdout and "Error" not in result.stdout, result.stdout
    assert shown["instinct-status"].stdout.count("rule-0") == 80
    assert "Recorded 1 event" in shown["observe"].stdout
    assert (machine.project / "out.json").exists()
