"""What must hold of each parser on any bytes. The property tests and the fuzzer both run these."""

import json
import shlex
from contextlib import suppress

from plasticity.domain import PlasticityError
from plasticity.features.interchange.importing import import_paths
from plasticity.hosts.claude.sample import Script
from plasticity.hosts.transcripts import Found
from plasticity.jobs.sweep import listeners
from plasticity.learn import reading
from plasticity.learn.intake import Intake
from plasticity.learn.projects import NO_PROJECT
from plasticity.runtime.shell.line import Line
from plasticity.runtime.shell.wanted import wanted
from plasticity.store import learning_file
from tests.support.foreign import instinct, save

PUSH = "git push --force"
LEARNING = """---
level: permanent
scope: "0123456789ab"
when:
  keywords: [no, "on", 3.10]
  command: git push --force
  finish: {edited: src/**, run: pytest}
action: block
only: {os: macos, agent: [Plan]}
prevents: {error: "no matches found"}
---
Never force-push.
"""
IMPORT_NAMES = ("a.md", "a.yaml", "a.json", "CLAUDE.md", "hookify.a.local.md")


def transcript(machine, data):
    """The good line after any bytes is read, and reading it all again adds nothing."""
    last = Script(machine.home, "/work", 1e9, "s").record("summary").bash("ls").records[1:]
    content = data + "".join(f"\n{json.dumps(each)}" for each in last).encode() + b"\n"
    found, store = Found(str(save(machine.home / "s.jsonl", content)), 0, 0), machine.store
    with store.db.rehearsal():
        first, second = Intake(store, listeners()), Intake(store, listeners())
        for intake in (first, second):
            assert intake.read(reading.read([reading.ChangedTranscript(found, None)]))
    assert first.counts.tool_calls >= 1
    assert (second.counts.tool_calls, second.counts.owner_turns) == (0, 0)


def shell(machine, data):
    """No text hides the command before it, and none makes a command of quoted words."""
    text, specs = data.decode(errors="replace"), wanted([PUSH])
    Line(text, powershell=True).find(specs)
    assert Line(f"{PUSH}\ntrue\n{text}").find(specs)
    assert not Line(f"echo {shlex.quote(text.replace(chr(0), '') + PUSH)}").find(specs)


def learning(machine, data):
    """It is refused in words, or is written back as the same learning."""
    try:
        read = learning_file.parse("a", data.decode(errors="replace"))
    except PlasticityError:
        return
    assert learning_file.parse("a", learning_file.render(read)) == read


def imported(machine, data):
    """Each record is proposed as a valid learning file, or is named with a reason."""
    name = IMPORT_NAMES[data[0] % len(IMPORT_NAMES)] if data else "a.md"
    path = save(machine.home / "brought" / name, data[1:])
    with suppress(PlasticityError), machine.store.db.rehearsal():
        result = import_paths(machine.store, [path], NO_PROJECT)
        assert len(result.proposals) + len(result.skipped) >= max(result.found, 1)
        assert all(each.reason for each in result.skipped)
        for each in result.proposals:
            try:
                learning_file.parse(each.learning.id, learning_file.render(each.learning))
            except PlasticityError as error:
                raise AssertionError(error) from error


def records(machine):
    script = Script(machine.home, "/work", 1e9, "s").prompt("Add a flag.").say("Done.")
    script.fail("npm test", "sh: jest: command not found").bash("npx jest | tail", "error: x")
    script.reject("never use npm", command="npm i").call("Skill", skill="tidy").edit("/work/a.py")
    inner = script.records[2]
    script.record("progress", data={"type": "agent_progress", "agentId": "a", "message": inner})
    script.call("Agent", "- HIGH: a leak in a.py", subagent_type="code-reviewer", prompt="Go")
    script.record("queue-operation", operation="enqueue", content="no, use tabs instead")
    script.record("attachment", attachment={"type": "queued_command", "prompt": "no, use tabs"})
    context = {"type": "hook_additional_context", "content": ["[plasticity] a"], "hookEvent": "x"}
    return script.record("attachment", attachment=context).records


def samples(machine):
    """Well-formed input for each parser, to be damaged."""
    record = {"id": "a", "trigger_pattern": "npm|yarn", "inject": "Use pnpm.", "confidence": 0.5}
    hookify = "---\nname: a\nevent: bash\npattern: rm\\s+-rf\naction: block\n---\nDo not.\n"
    files = [
        instinct(evidence="Twice", created="2026-03-04", project_id="0123456789ab"),
        "instincts:\n  - id: a\n    trigger: when testing\n    action: Use fixtures.\n",
        json.dumps({"instincts": [record]}),
        "# Rules\n- Never commit to main.\n  - Use a branch.\n1. Always run the tests.\n",
        hookify,
    ]
    commands = ["cd x && sudo -u a env A=1 bash -c 'ls | wc' > out", "cat <<E\n$(date)\nE\n# x"]
    return {
        transcript: ["\n".join(map(json.dumps, records(machine))).encode()],
        shell: [each.encode() for each in commands],
        learning: [LEARNING.encode()],
        imported: [bytes([n]) + each.encode() for n, each in enumerate(files)]
        + [b"\0" + LEARNING.encode()],
    }


PARSERS = {each.__name__: each for each in (transcript, shell, learning, imported)}
