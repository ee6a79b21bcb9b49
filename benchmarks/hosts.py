"""The same moments of one long session, as each host sends them, against the bare interpreter."""

import json

from benchmarks.harness import Words, against_bare, made_up_learnings, put_in_force, report, sandbox
from plasticity.domain.paths import hook_command
from plasticity.hosts import DEFAULT, HOSTS
from plasticity.install.init import connect
from plasticity.runtime.action import AFTER, BEFORE, PROMPTED
from tests.support.histories import Chat, Rollout
from tests.support.machine import Machine

_CHECK = "when: {check: {kind: order, run: pytest, before: git push}}"
_EVENTS = {
    "claude": ("Bash", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
    "codex": ("Bash", "UserPromptSubmit", "PreToolUse", "PostToolUse"),
    "gemini": ("run_shell_command", "BeforeAgent", "BeforeTool", "AfterTool"),
}


def transcripts(machine: Machine, words: Words) -> dict[str, str]:
    """Of about 10 MB, which end with the call in hand. Claude Code's is never opened."""
    codex, gemini = (HOSTS[name].transcript_folder(machine.paths) for name in ("codex", "gemini"))
    rollout, chat = Rollout(codex, machine.project), Chat(gemini, machine.project)
    for session in (rollout, chat):
        for _ in range(500):
            session.prompt(words.sentence(20)).run("make", "output " * 3000)
    rollout.item("CommandExecution", id="call-1", exit_code=0)
    return {"claude": "", "codex": str(rollout.save().path), "gemini": str(chat.save().path)}


def main() -> None:
    words = Words()
    learnings = made_up_learnings(1_000, words)
    prompt = f"{words.sentence(20)} {' '.join(learnings[20].when.keywords)}"
    with sandbox() as machine:
        connect(machine.store, list(HOSTS.values()))
        put_in_force(machine, learnings)
        machine.learn("tested", _CHECK, "Test before you push.")
        files, first = transcripts(machine, words), b""
        for name, (tool, *events) in _EVENTS.items():
            host = HOSTS[name]
            commands = {h.event: h.command for h in host.connection.handlers(machine.store, None)}
            for moment, event in zip((PROMPTED, BEFORE, AFTER), events, strict=True):
                payload = {
                    "hook_event_name": event,
                    "session_id": f"long-{name}",
                    "transcript_path": files[name],
                    "cwd": str(machine.project),
                    "timestamp": "2100-01-01T00:00:00Z",
                    "prompt": prompt,
                    "tool_name": tool,
                    "tool_use_id": "call-1",
                    "tool_input": {"command": "ls -l src"},
                }
                data = json.dumps(payload).encode()
                first = first or data
                ratio, bare = against_bare(commands[event], machine.env, lambda _, d=data: d)
                figure = f"{ratio:.2f} x {bare * 1000:.1f} ms"
                report(f"{host.title}: {moment}, 1,000 learnings", figure, "at most 1.5")
        subshell, _ = against_bare(hook_command(DEFAULT.name), machine.env, lambda _: first)
        report(f"{DEFAULT.title}'s first row, in the others' subshell", f"{subshell:.2f}")
        if errors := machine.hook_errors():
            raise SystemExit(errors)


if __name__ == "__main__":
    main()
