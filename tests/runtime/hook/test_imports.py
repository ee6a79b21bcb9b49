"""Imports are most of the hook's time, so an event that sets nothing off has a fixed list."""

import json
import subprocess
import sys

import pytest

ALWAYS = "action context hook hook.main ledger rules snapshot startup wire wire.claude"
CALL = {"tool_name": "Bash", "tool_input": {"command": "ls -l"}, "tool_response": "a.py"}
EVENTS = {
    "SessionStart": ({}, "hook.start hook.health state checkouts"),
    "UserPromptSubmit": ({"prompt": "Rename this"}, "hook.prompt prompts keywords words"),
    "PreToolUse": (CALL, "hook.calls course evaluate"),
    "PostToolUse": (CALL, "hook.calls course evaluate"),
    "Stop": ({}, "hook.calls course evaluate"),
}
# The hook ends with `_exit`, so that is where its modules are listed.
START = """
import sys
before = {*sys.modules, *sys.builtin_module_names}
sys.path.insert(0, sys.argv[1])
import plasticity.runtime.hook.main as m
m.system._exit = lambda _: print(*sys.modules.keys() - before, file=sys.stderr)
m.main()
"""


@pytest.mark.slow
def test_the_common_path_imports_no_more_than_this(machine):
    machine.install()
    machine.write("a", "when: {command: git push, path: '*.lock', pattern: psql}", "No.")
    machine.write("b", "when: {error: refused, keywords: [helm, chart]}", "Lint it.")
    machine.write("c", "when: {finish: {edited: 'src/**', run: pytest}}", "Test it.")
    machine.approve()
    machine.hook("SessionStart")  # The first in a folder notes its repository.
    state = machine.paths.state
    for event, (fields, own) in EVENTS.items():
        payload = {"hook_event_name": event, "cwd": str(machine.project), **fields}
        command = [sys.executable, "-I", "-S", "-c", START, state / "runtime", state]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
        loaded = {name.removeprefix("plasticity.runtime.") for name in done.stderr.split()}
        expected = {*ALWAYS.split(), *own.split()}
        assert loaded - {"plasticity", "plasticity.runtime", "_json", "mmap"} == expected, event
    assert machine.hook_errors() == ""
