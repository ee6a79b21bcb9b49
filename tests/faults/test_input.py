"""Hook input and transcripts that are empty, malformed, huge or not valid text."""

import json
import subprocess

import pytest

from plasticity.install import launcher
from plasticity.runtime.wire.claude import MOMENTS
from plasticity.store.lean_log import LeanLog
from tests.support import faults, fleet

pytestmark = pytest.mark.slow

MB = 1_000_000


def hook(stdin):
    done = subprocess.run(launcher.COMMAND, shell=True, input=stdin, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode("ascii")


def payload(event, **fields):
    return json.dumps({"hook_event_name": event, "session_id": "s", **fields}).encode()


def bash(command, event="PreToolUse", **fields):
    return payload(event, tool_name="Bash", tool_input={"command": command}, **fields)


@pytest.fixture
def taught(taught):
    taught.write("helm", "when: {keywords: [helm, chart]}", "Lint the helm chart first.")
    taught.write("glob", "when: {error: no matches found}", "Quote the glob.")
    taught.approve()
    return taught


def test_empty_or_malformed_hook_input_is_silent(taught):
    whole = bash("git push --force")
    for stdin in (b"", b" \n", b"null", whole[:-9], whole.decode().encode("utf-16")):
        assert hook(stdin) == ""
    assert len(taught.hook_errors().splitlines()) == 5


def test_fields_of_the_wrong_type_never_hurt_the_session(taught):
    wrong = {"prompt": 7, "tool_name": [], "tool_input": "x", "cwd": {}, "tool_calls": 1}
    for event in MOMENTS:
        assert "permissionDecision" not in hook(payload(event, **wrong))


def test_20_mb_of_hook_input_is_still_matched(taught):
    filler = "lorem ipsum dolor sit amet\n" * (20 * MB // 27)
    assert "Lint" in hook(payload("UserPromptSubmit", prompt=f"Fix the helm chart: {filler}"))
    assert "Never force." in hook(bash(f"git push --force; cat <<END\n{filler}END"))
    failure = bash("ls *.x", "PostToolUseFailure", error=f"{filler}zsh: no matches found: *.x")
    assert "Quote the glob." in hook(failure)
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": filler}}
    assert hook(payload("PreToolUse", **write)) == ""
    assert not taught.hook_errors()


@pytest.mark.parametrize("noise", [b"\xff\xc3", rb"\ud83d", rb"\udc80\u0000"])
def test_invalid_text_in_hook_input_lifts_no_guard(taught, noise):
    for expected, stdin in {
        "Never force.": bash("echo NOISE && git push --force", session_id="NOISE", cwd="/NOISE"),
        "Lint": payload("UserPromptSubmit", prompt="fix the helm chart NOISE"),
        "Quote": bash("ls NOISE", "PostToolUseFailure", error="no matches found: NOISE"),
    }.items():
        assert expected in hook(stdin.replace(b"NOISE", noise))
    assert not taught.hook_errors()


@pytest.mark.parametrize("where", ["output", "prompt"])
def test_a_50_mb_transcript_line_hides_nothing(machine, where):
    script, filler = machine.session().prompt("Add a column."), "lorem ipsum\n" * (50 * MB // 13)
    script.bash("cat log", filler) if where == "output" else script.prompt(filler).bash("cat log")
    script.say("Done.").prompt(fleet.RULE).bash("ls").save()
    counts = json.loads(faults.run(machine, "sweep", "--json").output)
    assert (counts["tool_calls"], counts["skipped_lines"]) == (2, 0)
    assert [each.text for each in fleet.queue(machine)] == [fleet.RULE]
    assert machine.paths.database.stat().st_size < MB
    script.path.unlink()


@pytest.mark.parametrize("noise", [b"\xff\xc3", rb"\ud83d"])
def test_invalid_text_in_a_transcript_goes_through_every_stage(taught, noise):
    for _ in range(2):
        script = taught.session(cwd="/gone/NOISE").prompt("Add NOISE.").call("mcp__NOISE")
        script.fail("python NOISE.py", "python: command not found NOISE").bash("python3 NOISE.py")
        script.say("Done NOISE.").prompt("Never use tabs in a makefile. NOISE").save()
        script.path.write_bytes(script.path.read_bytes().replace(b"NOISE", noise))
    for command in (("sweep",), ("projects",), ("insights",), ("digest",), ("approve", "--all")):
        done = faults.run(taught, *command)
        assert done.code == 0 and done.output.encode()
    assert LeanLog(taught.store.db).calls() == 7
    assert any("tabs in a makefile" in text for text in fleet.in_force(taught).values())
