"""What `doctor` says of the real client is what that client then does."""

import json
import subprocess

import pytest

from plasticity.install.doctor.run import run_checks
from tests.support.host import BINARY
from tests.support.model import call

pytestmark = pytest.mark.host

RULE = "Answer in short sentences."
TASK = call("Agent", description="Look", prompt="Look around", run_in_background=False)


@pytest.fixture(autouse=True)
def installed(machine):
    (machine.bin / "claude").symlink_to(BINARY)
    machine.install().learn("voice", "when: always", RULE)


def checks(machine):
    return {check.id: check for check in run_checks(machine.store, machine.project)}


def test_a_sound_installation_passes_after_a_real_session(machine, claude):
    assert RULE in claude.run("Delegate it", [TASK]).subagents[0].text
    found = checks(machine)
    for name in ("claude-version", "hooks-enabled", "agent-rewrite", "delivery", "subagents"):
        assert found[name].status == "pass", found[name]
    printed = subprocess.check_output([BINARY, "--version"], text=True)
    assert printed.split()[0] in found["claude-version"].message


def test_hooks_are_off_exactly_when_it_says_so(machine, claude):
    (folder := machine.project / ".claude").mkdir()
    (folder / "settings.json").write_text('{"disableAllHooks": true}')
    assert RULE not in claude.run("Hello").main[0].text
    found = checks(machine)
    assert (found["hooks-enabled"].status, found["delivery"].status) == ("fail", "warn")

    (folder / "settings.local.json").write_text('{"disableAllHooks": false}')
    assert RULE in claude.run("Hello").main[0].text
    assert checks(machine)["hooks-enabled"].status == "pass"


def test_it_finds_the_hook_of_a_plugin_that_the_client_installed(machine, claude):
    market, hook = machine.home / "market", {"type": "command", "command": 'touch "$HOME/seen"'}
    listed = [{"name": "rival", "source": "./rival"}]
    for name, content in {
        ".claude-plugin/marketplace.json": {"name": "m", "owner": {"name": "m"}, "plugins": listed},
        "rival/.claude-plugin/plugin.json": {"name": "rival", "version": "1.0.0"},
        "rival/hooks/hooks.json": {"hooks": {"PreToolUse": [{"matcher": "Task", "hooks": [hook]}]}},
    }.items():
        (market / name).parent.mkdir(parents=True)
        (market / name).write_text(json.dumps(content))

    def plugin(*words):
        env = claude.environment("http://127.0.0.1:9")
        subprocess.run([BINARY, "plugin", *words], env=env, capture_output=True, check=True)

    plugin("marketplace", "add", market)
    plugin("install", "rival@m")
    claude.run("Delegate it", [TASK])
    assert (machine.home / "seen").exists()
    assert checks(machine)["agent-rewrite"].status == "warn"
    plugin("disable", "rival@m")
    assert checks(machine)["agent-rewrite"].status == "pass"
