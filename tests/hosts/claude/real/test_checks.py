"""Checks that hold an agent to a rule, with the real Claude Code CLI."""

import pytest

from tests.support.model import call, say

pytestmark = pytest.mark.host

NO_PRINT = "when: {check: {kind: content, files: '*.py', code: 'print($$$)'}}"


def bash(command):
    return call("Bash", command=command)


def write(machine, text):
    return call("Write", file_path=str(machine.project / "a.py"), content=text)


def counts(result, words):
    return [request.text.count(words) for request in result.main]


def test_a_content_check_stops_the_edit_and_lets_a_comment_pass(machine, claude):
    machine.install().learn("quiet", NO_PRINT, "USE-THE-LOG.")
    result = claude.run("Go", [write(machine, "print(1)\n"), write(machine, "# print(1)\n")])
    assert counts(result, "USE-THE-LOG") == [0, 1, 1]
    assert (machine.project / "a.py").read_text() == "# print(1)\n"
    assert machine.hook_errors() == ""


@pytest.mark.parametrize("status", [0, 1])
def test_what_a_script_adds_sends_the_agent_back_after_the_call(machine, claude, status):
    machine.program("scaffold", f"echo 'print(2)' > b.py; exit {status}")
    (machine.project / "a.py").write_text("print('the owner wrote this')\n")
    machine.install().learn("quiet", NO_PRINT, "USE-THE-LOG.")
    result = claude.run("Go", [bash("scaffold"), bash("sed -i s/print/log/ b.py")])
    first, second, third = counts(result, "USE-THE-LOG")
    assert first == 0 < second == third
    assert "b.py:1" in result.main[1].text
    assert "a.py:1" not in result.main[-1].text
    assert machine.hook_errors() == ""


def test_an_order_check_wants_a_pass_since_the_last_edit(machine, claude):
    log = machine.home / "shipped"
    machine.program("verify", "grep -q good a.py")
    machine.program("ship", f'echo "$1" >> {log}')
    check = "when: {check: {kind: order, run: verify, before: ship}}"
    machine.install().learn("first", check, "VERIFY-FIRST.")
    turns = [write(machine, "bad"), bash("verify"), bash("ship failed"), write(machine, "good")]
    turns += [bash("verify | tail"), bash("ship hidden"), bash("verify"), bash("ship passed")]
    result = claude.run("Go", [*turns, bash("echo more >> a.py"), bash("ship stale")])
    assert log.read_text() == "passed\n"
    for advice in ("`verify` failed", "hid whether `verify` passed", "Run `verify` again"):
        assert advice in result.main[-1].text
    assert machine.hook_errors() == ""


def test_a_stop_is_sent_back_with_what_is_missing_and_never_held(machine, claude):
    check = "when: {check: {kind: paired, edited: '*.py', needs: NEWS}}"
    machine.install().learn("news", check, "TELL-THE-USERS.")
    result = claude.run("Go", [bash("echo 1 > a.py"), say("Done"), say("No"), say("Never said")])
    assert counts(result, "Also change `NEWS`") == [0, 0, 1]
    assert machine.hook_errors() == ""
