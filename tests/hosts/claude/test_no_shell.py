"""Windows without Git Bash. The hooks that it gets are run here, by the real client."""

import json

import pytest

from plasticity.domain import PlasticityError
from plasticity.hosts import DEFAULT
from plasticity.hosts.claude import no_shell
from plasticity.install import launcher
from plasticity.install.doctor.canary import canary
from tests.support.model import call


@pytest.fixture
def windows(machine, monkeypatch):
    monkeypatch.setattr(launcher, "OS", "windows")
    monkeypatch.setattr(no_shell, "applies", lambda: True)
    machine.install().learn("wait", "when: {command: ship}\naction: block", "WAIT-FOR-CI.")
    return machine


def registered(machine):
    hooks = json.loads(DEFAULT.settings_file(machine.paths).read_text()).get("hooks", {})
    return [hook for groups in hooks.values() for group in groups for hook in group["hooks"]]


@pytest.mark.host
def test_a_guard_holds_with_no_shell(windows, claude):
    assert all("args" in hook for hook in registered(windows))
    assert canary(windows.store, None).status == "pass"
    result = claude.run("Ship it", [call("Bash", command="ship")])
    assert "WAIT-FOR-CI" in result.main[-1].text
    assert windows.hook_errors() == ""


def test_the_hooks_follow_git_bash_and_what_needs_it_says_so(windows, monkeypatch):
    count = len(registered(windows))
    assert DEFAULT.connection.hook_differences(windows.store) == []
    with pytest.raises(PlasticityError, match="needs Git Bash"):
        DEFAULT.connection.use_plugin(windows.store, True)
    monkeypatch.setattr(no_shell, "applies", lambda: False)
    assert ["args" in hook for hook in registered(windows.install())] == [False] * count


def test_git_bash_is_found_beside_git_or_by_its_variable(machine, monkeypatch):
    assert not no_shell.has_git_bash()
    machine.program("bash.exe", "")
    machine.program("git", "")
    assert no_shell.has_git_bash()
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", str(machine.home / "gone.exe"))
    assert not no_shell.has_git_bash()
