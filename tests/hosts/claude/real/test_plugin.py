"""The repository as a marketplace, in the real Claude Code CLI."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.host import BINARY
from tests.support.model import call

pytestmark = pytest.mark.host

ROOT = Path(__file__).parents[4]
PLUGIN = "plasticity@plasticity"
GUARD = "when: {always: true, check: {kind: command, run: touch}}\naction: block"
# The tests have no package index, so this `uv` installs by pointing at the tests' own Python.
UV = f"""echo "$@" >> "$HOME/uv.log"
bin="$HOME/.local/state/plasticity/venv/bin"; mkdir -p "$bin"
printf '#!/bin/sh\\nexec {sys.executable} -m plasticity "$@"\\n' > "$bin/plasticity"
chmod +x "$bin/plasticity"
"""


@pytest.fixture
def plugin(machine, claude):
    """Installs it from a copy of the repository, and returns the client's `plugin` command."""
    source = machine.home / "clone"
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / name, source / name)
    shutil.copy(ROOT / "pyproject.toml", source)

    def run(*args):
        env = claude.environment("http://127.0.0.1:9")
        done = subprocess.run([BINARY, "plugin", *args], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    run("marketplace", "add", source)
    run("install", PLUGIN)
    return run


def attempt(machine, claude):
    """How often the rule was delivered at the start, and whether the guarded call ran."""
    (mark := machine.project / "mark").unlink(missing_ok=True)
    result = claude.run("Go", [call("Bash", command="touch mark")])
    return result.main[0].text.count("HANDS-OFF"), mark.exists()


def test_it_is_valid_and_has_the_packages_version(machine, plugin):
    for manifest in ("marketplace.json", "plugin.json"):
        plugin("validate", "--strict", machine.home / "clone/.claude-plugin" / manifest)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == version


def test_from_setup_to_uninstall(machine, claude, plugin):
    machine.program("uv", UV)
    assert (
        "/plasticity:setup"
        in claude.run("Go", [], "--output-format=stream-json", "--verbose").stdout
    )
    assert not (machine.home / "uv.log").exists()

    setup = claude.run("/plasticity:setup")
    assert "Hooks come from the plugin" in setup.stdout + setup.stderr
    assert not setup.main
    source = Path((machine.home / "uv.log").read_text().split()[-1])
    assert (source / "pyproject.toml").exists()
    assert "Staged" in claude.run("/learn Keep it short").stdout

    machine.learn("hands-off", GUARD, "HANDS-OFF.")
    assert "hooks" not in json.loads((machine.paths.claude / "settings.json").read_text())
    assert attempt(machine, claude) == (1, False)
    checks = {
        check["id"]: check["status"] for check in machine.json("doctor", check=False)["checks"]
    }
    assert (checks["hooks"], checks["canary"], checks["agent-rewrite"]) == ("pass",) * 3

    plugin("disable", PLUGIN)
    assert attempt(machine, claude) == (0, True)
    assert "the plugin is not enabled" in " ".join(
        machine.run("doctor", check=False).stdout.split()
    )

    plugin("uninstall", PLUGIN)
    assert [learning["id"] for learning in machine.json("list")] == ["hands-off"]
    machine.run("init", "--no-schedule", "--no-backfill")
    assert attempt(machine, claude) == (1, False)
    assert machine.hook_errors() == ""


def test_with_init_too_everything_happens_once(machine, claude, plugin):
    machine.install().learn("hands-off", GUARD, "HANDS-OFF.")
    assert attempt(machine, claude) == (1, False)
    machine.run("init", "--plugin", "--no-schedule", "--no-backfill")
    assert "hook.sh" not in (machine.paths.claude / "settings.json").read_text()
    assert attempt(machine, claude) == (1, False)
