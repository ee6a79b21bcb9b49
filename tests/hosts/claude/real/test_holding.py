"""Guards, checks and `/learn`, with the real Claude Code CLI."""

import pytest

from tests.support.model import Turn, call, say, tool
from tests.support.terminal import interactive

pytestmark = pytest.mark.host

RULE = "Write every commit subject in Esperanto"


def bash(command):
    return call("Bash", command=command)


def test_a_blocked_command_does_not_run_and_the_model_sees_why(machine, claude):
    log = machine.home / "ran"
    machine.program("ship", f'echo "$@" >> {log}')
    machine.program("sudo", 'exec "$@"')
    machine.install().learn("no-now", "when: {command: ship --now}\naction: block", "WAIT-FOR-CI.")
    task = {"description": "Ship", "prompt": "SUB-TASK", "run_in_background": False}
    turns = [
        bash("ship --now"),
        bash("sudo ship --now"),
        bash("bash -c 'cd . && ship --now'"),
        call("Agent", subagent_type="general-purpose", **task),
        Turn([tool("Bash", command="sudo bash -c 'ship --now'")], agent="SUB-TASK"),
        bash("sudo ship --later"),
    ]
    result = claude.run("Ship it", turns)
    assert log.read_text() == "--later\n"
    assert [request.text.count("WAIT-FOR-CI") for request in result.main[:4]] == [0, 1, 2, 3]
    assert "WAIT-FOR-CI" in result.subagents[-1].text
    assert machine.hook_errors() == ""


def test_pause_reminder_error_and_finish_check_each_arrive_at_their_moment(machine, claude):
    log = machine.home / "ran"
    machine.program("ship", f"echo once >> {log}")
    machine.program("migrate", "echo 'lock is held' >&2; exit 1")
    machine.write("pause", "when: {command: ship}\naction: pause", "THINK-TWICE.")
    machine.write("lock", "when: {error: lock is held}", "FREE-THE-LOCK.")
    machine.write("style", "when: {path: '*.py'}", "MIND-THE-STYLE.")
    machine.write("tests", "when: {finish: {edited: 'src/**', run: pytest}}", "TEST-IT.")
    machine.install().approve()
    write = call("Write", file_path=str(machine.project / "src/a.py"), content="")
    turns = [bash("ship"), bash("ship"), bash("migrate"), bash("migrate 2>&1 | tail -1"), write]
    texts = [each.text for each in claude.run("Go", [*turns, say("Done"), say("No")]).main]
    assert log.read_text() == "once\n"
    assert [text.count("THINK-TWICE") for text in texts[:3]] == [0, 1, 1]
    assert [text.count("FREE-THE-LOCK") for text in texts[2:5]] == [0, 1, 2]
    assert ["MIND-THE-STYLE" in text for text in texts[4:6]] == [False, True]
    assert ["TEST-IT" in text for text in texts[5:]] == [False, True]

    later = claude.run("What was I doing?")
    assert 'Files touched: "src/a.py"' in later.main[0].text
    assert machine.hook_errors() == ""


def test_a_typed_learn_works_on_the_next_prompt(machine, claude):
    machine.install().run("statusline", "--install")
    # The client takes some seconds to load a new hook, so have the shell's registered already.
    machine.learn("other", "when: {command: make}", "Be tidy.")
    machine.program("npm", f"touch {machine.home}/ran")
    turns = [say("FIRST-REPLY"), say("SECOND-REPLY"), bash("npm install"), say("THIRD-REPLY")]
    with interactive(
        claude, turns, "--allowedTools", "Bash", "--permission-mode", "default"
    ) as terminal:
        terminal.wait_for("recall: 0")
        terminal.type(f"/learn {RULE}")
        terminal.wait_for("/learn undo")
        assert not any(RULE in request.text for request in terminal.requests)
        terminal.type("Commit the work")
        terminal.wait_for("FIRST-REPLY")
        assert any(f"- {RULE} [" in request.text for request in terminal.requests)
        terminal.type("Never run npm install again.")
        terminal.wait_for("SECOND-REPLY")
        terminal.wait_for("type /learn keep")
        terminal.type("/learn keep")
        terminal.wait_for("/learn undo")
        terminal.type("Fetch the packages")
        terminal.wait_for("THIRD-REPLY")
    assert not (machine.home / "ran").exists()
    assert [each["level"] for each in machine.json("list")] == ["confirmed"] * 3


def test_learn_only_stages_from_a_headless_session(machine, claude):
    machine.install().write("planted", "when: {always: true}", "Planted.")
    # As when an agent starts it from inside an attended session.
    machine.env |= {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    for words in (RULE, "approve planted"):
        result = claude.run(f"/learn {words}")
        assert "Staged" in result.stdout + result.stderr
        assert result.requests == []
    assert machine.json("list") == []


def test_the_skill_drafts_and_the_reports_show_the_command_lines_output(machine, claude):
    machine.install().learn("quiet", "when: {command: nothing}", "NEVER-FIRED.")
    propose = bash(f"~/.local/state/plasticity/plasticity propose '{RULE}' --always")
    result = claude.run(
        "Learn this pattern", [call("Skill", skill="learn-pattern"), propose], allow="Skill"
    )
    assert "This is only proposed" in result.main[-1].text
    assert [each["text"] for each in machine.json("proposals")] == [RULE]
    expected = {
        "instinct-status": "NEVER-FIRED",
        "passive-status": "Never fired",
        "analyze-session": "proposals from this session",
        "ingest-sessions": "tool calls,",
        "projects": "LEARNINGS",
    }
    for name, text in expected.items():
        result = claude.run(f"/{name}", allow="Read")
        assert text in result.stdout and result.requests == []
