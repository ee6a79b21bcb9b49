"""The hooks that this installation needs."""

from typing import Any

from plasticity.hosts.claude import tool_hooks
from plasticity.hosts.claude.settings_file import Hooks
from plasticity.store import vector_index
from plasticity.store.paths import HOOK_COMMAND
from plasticity.store.store import Store

TIMEOUT = 3
_HANDOVER_TIMEOUT = 120  # `/learn` runs the command line, which may wait for a lock.
_BY_MEANING = {
    "hooks": [
        {
            "type": "command",
            "command": f"export PLASTICITY_ASYNC=1; {HOOK_COMMAND}",
            "async": True,
            "timeout": 30,
        }
    ]
}


def wanted(store: Store) -> Hooks:
    learnings = (each.learning for each in store.learnings.all())
    needed = tool_hooks.matchers(learnings, before=("Agent", "Task"))
    return {
        "SessionStart": [_group()],
        "SessionEnd": [_group()],
        "UserPromptSubmit": [_group(), *[_BY_MEANING] * (vector_index.mode(store) == "async")],
        "UserPromptExpansion": [_group("learn|plasticity-learn", _HANDOVER_TIMEOUT)],
        "Stop": [_group()],
        "SubagentStart": [_group()],
        **{event: [_group(matcher)] for event, matcher in needed.items()},
    }


def _group(matcher: str = "", timeout: int = TIMEOUT) -> dict[str, Any]:
    handlers = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": timeout}]}
    return {"matcher": matcher, **handlers} if matcher else handlers
