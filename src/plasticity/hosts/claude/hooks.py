"""The hooks that the learnings need, in a `settings.json` that other machines may write too.

A machine adds what it needs, and takes out only what it has itself just stopped needing. So no
machine disarms another's guards for good, and two machines never undo each other in turn.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.paths import HOOK_COMMAND
from plasticity.hosts.claude.settings_file import Hooks
from plasticity.runtime.action import AFTER, ANY, BEFORE, FAILED, STOP
from plasticity.runtime.wire.claude import EDIT_TOOLS, TOOLS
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
_EVENTS = {
    BEFORE: ("PreToolUse",),
    AFTER: ("PostToolUse",),
    FAILED: ("PostToolUseFailure",),
    STOP: ("Stop", "SubagentStop"),
}
_KNOWN = (*chain(*TOOLS.values()), "Glob", "WebFetch", "WebSearch", "Skill")
_SPELLING = {name.lower(): name for name in _KNOWN}
_NAMES_ITS_TOOLS = re.compile(r"\^(?:(\w+)|\((?:\?:)?([\w|]+)\))(?: |\\b|\\s|\.\*)[^|]*")
# The client refuses such an edit itself, and reports it only with the whole batch of calls.
_REFUSED_EDIT = re.compile(r"string to replace|not been read|modified since|replace_all", re.I)

_Needs = dict[tuple[str, str, str], dict[str, Any]]
"""A handler for each event, command and tool."""
_REGISTERED = MetaKey[Hooks]("hooks", {}, Hooks)


def wanted(store: Store) -> Hooks:
    needed = matchers((each.learning for each in store.learnings.all()), before=("Agent", "Task"))
    return {
        "SessionStart": [_group()],
        "SessionEnd": [_group()],
        "UserPromptSubmit": [_group(), *[_BY_MEANING] * (vector_index.mode(store) == "async")],
        "UserPromptExpansion": [_group("learn|plasticity-learn", _HANDOVER_TIMEOUT)],
        "Stop": [_group()],
        "SubagentStart": [_group()],
        **{event: [_group(matcher)] for event, matcher in needed.items()},
    }


def matchers(learnings: Iterable[Learning], before: Iterable[str] = ()) -> dict[str, str]:
    """A matcher for each event, empty for all tools. `before` are tools that need PreToolUse."""
    tools = defaultdict[str, set[str]](set, PreToolUse=set(before))
    for learning in learnings:
        if learning.level != "draft":
            for event, names in _watched_by(learning.when):
                tools[event].update(names)
    return {
        event: "" if _EVERY in names else "|".join(sorted(names))
        for event, names in sorted(tools.items())
        if names
    }


def _watched_by(when: Trigger) -> Iterator[tuple[str, Iterable[str]]]:
    listed = [_matcher(name) for name in when.tools]
    for use in when.uses:
        named = listed if use.tools else []
        if use.module == "triggers.pattern" and not named:
            named = [tool for pattern in use.value for tool in _named_by(pattern)]
        for moment, actions in use.watches.items():
            tools = [_EVERY] if ANY in actions else [t for action in actions for t in TOOLS[action]]
            if named and moment == AFTER and ANY not in actions:
                tools = [tool for tool in tools if {tool, _EVERY} & set(named)]
            elif named and moment != STOP:
                tools = named
            yield from ((event, tools) for event in _EVENTS[moment])
    if when.error and (set(listed) & set(EDIT_TOOLS) or any(map(_REFUSED_EDIT.search, when.error))):
        yield "PostToolBatch", [_EVERY]


def _matcher(name: str) -> str:
    """A name that would not be safe in a matcher is left to the hook to compare."""
    if not re.fullmatch(r"[\w-]+\*?", name):
        return _EVERY
    return _SPELLING.get(name.lower(), name.replace("*", ".*"))


def _named_by(pattern: str) -> list[str]:
    found = _NAMES_ITS_TOOLS.fullmatch(pattern)
    names = (found[1] or found[2]).split("|") if found else []
    return names if names and set(names) <= set(_KNOWN) else [_EVERY]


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
