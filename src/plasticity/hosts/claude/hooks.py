"""The hooks that the learnings need, in a `settings.json` that other machines may write too.

A machine adds what it needs, and takes out only what it has itself just stopped needing. So no
machine disarms another's guards for good, and two machines never undo each other in turn.
"""

import re
from collections import defaultdict
from typing import Any

from plasticity.domain.paths import HOOK_COMMAND
from plasticity.hosts.claude import tool_hooks
from plasticity.hosts.claude.settings_file import Hooks
from plasticity.store import Store, vector_index
from plasticity.store.database import MetaKey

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
_EVERY = "*"

_Needs = dict[tuple[str, str, str], dict[str, Any]]
"""A handler for each event, command and tool."""
_REGISTERED = MetaKey[Hooks]("hooks", {}, Hooks)


def wanted(store: Store) -> Hooks:
    learnings = (approved.learning for approved in store.learnings.all())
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


def merged(store: Store, present: Hooks) -> Hooks:
    """What the file should hold, given the hooks of ours that it holds now."""
    needed, before = _needs(wanted(store)), _needs(store.db.get(_REGISTERED))
    # Any other command is from an older version, and is replaced.
    theirs = {
        key: handler
        for key, handler in _needs(present).items()
        if key not in before and key[1].endswith(HOOK_COMMAND)
    }
    tools: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    handlers: dict[tuple[str, str], dict[str, Any]] = {}
    for (event, command, tool), handler in (*needed.items(), *theirs.items()):
        tools[event, command].add(tool)
        handlers.setdefault((event, command), handler)
    result: Hooks = {}
    for (event, command), names in tools.items():
        matcher = {} if _EVERY in names else {"matcher": "|".join(sorted(names))}
        result.setdefault(event, []).append({**matcher, "hooks": [handlers[event, command]]})
    return result


def remember(store: Store) -> None:
    """Call it once the file holds them."""
    store.db.set(_REGISTERED, wanted(store))


def _needs(ours: Hooks) -> _Needs:
    return {
        (event, str(handler["command"]), tool): handler
        for event, groups in ours.items()
        for group in groups
        for handler in group["hooks"]
        for tool in str(group.get("matcher") or _EVERY).split("|")
        if re.fullmatch(r"[\w.*-]+", tool)
    }
