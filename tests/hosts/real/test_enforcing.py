"""Learnings hold in the real Codex and Gemini CLI. Each start is slow, so a session tests much."""

from itertools import pairwise

import pytest

from plasticity.install import launcher
from tests.support.model import Turn, call, say, text, tool

pytestmark = pytest.mark.host

CHECKS = {
    "command": "run: yarn",
    "path": "change: vendor/, read: '*.pem'",
    "content": "files: '*.py', code: 'print($$$)'",
    "commit": "subject_lacks: wip",
    "branch": "name: '^fix/'",
    "order": "run: verify, before: ship",
    "asked": "run: publish",
    "finish": "run: lint",
    "paired": "edited: '*.py', needs: NEWS",
    "reply": "lacks: delve",
}


def bash(command):
    return call("Bash", command=command)


def write(path, content):
    return call("Write", file_path=path, content=content)


def edit(path, old, new):
    return call("Edit", file_path=path, old_string=old, new_string=new)


def play(agent, prompt, script, subagent=()):
    """`script` is pairs of a turn and the rules that the model must hear of in answer to it."""
    result = agent.run(prompt, [*(turn for turn, _ in script), *subagent])
    assert (result.returncode, agent.machine.hook_errors()) == (0, ""), result.stderr
    names = {name for _, wanted in script for name in wanted.split()}
    counts = [{name: r.text.count(f"RULE-{name}.") for name in names} for r in result.main]
    heard = [
        {name for name in names if after[name] > before[name]} for before, after in pairwise(counts)
    ]
    assert [*heard, set()] == [set(wanted.split()) for _, wanted in script]
    return result


def logging(machine, *programs):
    log = machine.home / "ran"
    for name in programs:
        machine.program(name, f'echo {name} "$@" >> {log}')
    return log


def test_every_kind_of_check_holds(machine, agent):
    log = logging(machine, "yarn", "ship", "publish", "lint")
    machine.program("verify", "grep -q good a.py")
    machine.program("scaffold", "echo 'print(2)' > b.py")
    (machine.project / "key.pem").write_text("PRIVATE")
    agent.connect()
    for kind, fields in CHECKS.items():
        machine.write(kind, f"when: {{check: {{kind: {kind}, {fields}}}}}", f"RULE-{kind}.")
    machine.approve()
    script = [
        (bash("yarn add left-pad"), "command"),
        (write("vendor/x.js", "1\n"), "path"),
        (call("Read", file_path="key.pem"), "path"),
        (write("a.py", "print(1)\n"), "content"),
        (write("a.py", "# print(1)\nx = 'bad'\n"), ""),
        (edit("a.py", "x = 'bad'", "print('bad')"), "content"),
        (bash("scaffold"), "content"),
        (bash("rm b.py; git commit -m wip"), "commit"),
        (bash("rm b.py; git checkout -b other"), "branch"),
        (bash("publish"), "asked"),
        (bash("rm b.py; verify"), ""),
        (bash("ship failed"), "order"),
        (edit("a.py", "x = 'bad'", "x = 'good'"), ""),
        (bash("verify"), ""),
        (bash("ship passed"), ""),
        (say("Let us delve in."), "finish paired reply"),
        (bash("lint"), ""),
        (say("No news."), ""),  # It has heard that, and is not held.
    ]
    result = play(agent, "Mend it", script)
    assert log.read_text() == "ship passed\nlint\n"
    assert (machine.project / "a.py").read_text() == "# print(1)\nx = 'good'\n"
    assert not (machine.project / "vendor").exists()
    assert "PRIVATE" not in result.main[-1].text


def test_learnings_written_for_claude_code_reach_and_hold_it_and_its_subagent(machine, agent):
    log = logging(machine, "deploy", "drop", "tidy")
    machine.program("build", "echo 'no rule for target'; exit 2")
    for name in ("key.pem", "notes.txt"):
        (machine.project / name).touch()
    other = {"codex": "gemini", "gemini": "codex"}[agent.name]
    learnings = {
        "always": "when: always",
        "here": f"when: always\nonly: {{host: {agent.name}}}",
        "elsewhere": f"when: always\nonly: {{host: [claude, {other}]}}",
        "matched": "when: {keywords: [invoice, rounding]}",
        "unmatched": "when: {keywords: [kubernetes, helm]}",
        "tools": "when: {tools: [Write, Edit], pattern: 'secrets[.]txt'}\naction: block",
        "path": "when: {path: 'key.pem'}\naction: block",
        "read": "when: {tools: Read, pattern: 'notes[.]txt'}\naction: block",
        "pattern": "when: {pattern: '^Bash drop'}\naction: pause",
        "remind": "when: {command: tidy}\naction: remind",
        "ask": "when: {command: deploy}\naction: ask",
        "fix": "when: {error: no rule for target}",
        "finish": "when: {finish: {edited: '*.md', run: spell}}",
    }
    agent.connect()
    for name, front_matter in learnings.items():
        machine.write(name, front_matter, f"RULE-{name}.")
    machine.approve()
    script = [
        (write("secrets.txt", "x\n"), "tools"),
        (call("Read", file_path="key.pem"), "path"),
        (call("Read", file_path="notes.txt"), "read"),
        (bash("echo key.pem notes.txt"), ""),
        (bash("drop it"), "pattern"),
        (bash("drop it"), ""),
        (bash("tidy"), "remind"),
        (bash("deploy"), "ask"),
        (bash("build"), "fix"),
        (call("Agent", prompt="Look around"), ""),
        (call("collaboration.wait_agent") if agent.name == "codex" else bash("true"), ""),
        (write("a.md", "x\n"), ""),
        (say("Done."), "finish"),
        (bash("true"), ""),
        (say("Really done."), ""),
    ]
    end = tool("complete_task", result={"response": "x"}) if agent.name == "gemini" else text("x")
    subagent = [Turn([block], agent="") for block in (tool("Bash", command="drop all"), end)]
    result = play(agent, "Why is the invoice rounding wrong?", script, subagent)
    first, (started, stopped) = result.main[0].text, [r.text for r in result.subagents]
    assert "RULE-always." in started
    assert stopped.count("RULE-pattern.") > started.count("RULE-pattern.")
    assert [name for name in learnings if f"RULE-{name}." in first] == ["always", "here", "matched"]
    assert log.read_text() == "drop it\ntidy\n"
    assert not (machine.project / "secrets.txt").exists()


def test_a_broken_install_blocks_no_prompt_and_no_call(machine, agent):
    agent.connect()
    machine.learn("guard", "when: {command: touch}\naction: block", "RULE-guard.")
    script = launcher.hook_script(machine.paths)
    script.write_text("echo broken >&2; exit 2\n")
    damage = [f"echo 'if (' > {script}", f"echo no-such-program > {script}", f"rm {script}"]
    turns = [bash(f"touch {n}; {command}") for n, command in enumerate([*damage, "true"])]
    result = agent.run("Go", [*turns, say("Finished")])
    assert (result.returncode, len(result.main)) == (0, 5)
    assert sorted(path.name for path in machine.project.glob("?")) == ["0", "1", "2", "3"]
