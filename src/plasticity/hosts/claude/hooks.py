"""The hooks that the learnings need, in a `settings.json` that other machines may write too.

A machine adds what it needs, and takes out only what it has itself just stopped needing. So no
machine disarms another's guards for good, and two machines never undo each other in turn.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from plasticity.domain.learning import Learning
from plasticity.domain.paths import HOOK_COMMAND
from plasticity.hosts.claude import no_shell
from plasticity.hosts.claude.slash import FALLBACK
from plasticity.hosts.needs import Need, needs
from plasticity.hosts.settings_file import Hooks, command_of
from plasticity.runtime.action import AFTER, ANY, BEFORE, FAILED, STOP
from plasticity.runtime.reports import REPORTS
from plasticity.runtime.wire import LEARN
from plasticity.runtime.wire.claude import EDIT_TOOLS, TOOLS
from plasticity.store import Store, vector_index
from plasticity.store.database import MetaKey

TIMEOUT = 3
_HANDOVER_TIMEOUT = 120  # A typed command runs the command line, which may wait for a lock.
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
_COMMANDS = [prefix + name for name in (LEARN, *REPORTS) for prefix in ("", FALLBACK)]
_EVERY = "*"
_EVENTS = {
    BEFORE: ("PreToolUse",),
    AFTER: ("PostToolUse",),
    FAILED: ("PostToolUseFailure",),
    STOP: ("Stop", "SubagentStop"),
}
_KNOWN = (*chain(*TOOLS.values()), "Glob", "WebFetch", "WebSearch", "Skill")
_SPELLING = {name.lower(): name for name in _KNOWN}
# The client refuses such an edit itself, and reports it only with the whole batch of calls.
_REFUSED_EDIT = re.compile(r"string to replace|not been read|modified since|replace_all", re.I)

_Handlers = dict[tuple[str, str, str], dict[str, Any]]
"""A handler for each event, command and tool."""
_REGISTERED = MetaKey[Hooks]("hooks", {}, Hooks)


def wanted(store: Store) -> Hooks:
    needed = matchers((each.learning for each in store.learnings.all()), before=("Agent", "Task"))
    for_tools = {event: [group(matcher)] for event, matcher in needed.items()}
    hooks = always(by_meaning=vector_index.mode(store) == "async") | for_tools
    return no_shell.direct(hooks, store.paths) if no_shell.applies() else hooks


def always(by_meaning: bool) -> Hooks:
    """Those that are needed whatever the learnings are."""
    return {
        "SessionStart": [group()],
        "SessionEnd": [group()],
        "UserPromptSubmit": [group(), *[_BY_MEANING] * by_meaning],
        "UserPromptExpansion": [group("|".join(_COMMANDS), _HANDOVER_TIMEOUT)],
        "Stop": [group()],
        "SubagentStart": [group()],
    }


def matchers(learnings: Iterable[Learning], before: Iterable[str] = ()) -> dict[str, str]:
    """A matcher for each event, empty for all tools. `before` are tools that need PreToolUse."""
    tools = defaultdict[str, set[str]](set, PreToolUse=set(before))
    for need in needs(learnings, _KNOWN):
        for event, names in _tools_for(need):
            tools[event].update(names)
    return {
        event: "" if _EVERY in names else "|".join(sorted(names))
        for event, names in sorted(tools.items())
        if names
    }


def _tools_for(need: Need) -> Iterator[tuple[str, Iterable[str]]]:
    named = [_matcher(name) for name in need.tools]
    if need.action == ANY:
        tools = named or [_EVERY]
    else:
        tools = [
            tool for tool in TOOLS.get(need.action, ()) if not named or {tool, _EVERY} & set(named)
        ]
    yield from ((event, tools) for event in _EVENTS.get(need.moment, ()))
    if need.errors and (
        set(named) & set(EDIT_TOOLS) or any(map(_REFUSED_EDIT.search, need.errors))
    ):
        yield "PostToolBatch", [_EVERY]


def _matcher(name: str) -> str:
    """A name that would not be safe in a matcher is left to the hook to compare."""
    if not re.fullmatch(r"[\w-]+\*?", name):
        return _EVERY
    return _SPELLING.get(name.lower(), name.replace("*", ".*"))


def group(matcher: str = "", timeout: int = TIMEOUT) -> dict[str, Any]:
    handlers = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": timeout}]}
    return {"matcher": matcher, **handlers} if matcher else handlers


def merged(store: Store, present: Hooks) -> Hooks:
    """What the file should hold, given the hooks of ours that it holds now."""
    needed, before = _handlers(wanted(store)), _handlers(store.db.get(_REGISTERED))
    # Any other command is from an older version, and is replaced.
    theirs = {
        key: handler
        for key, handler in _handlers(present).items()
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


def _handlers(ours: Hooks) -> _Handlers:
    return {
        (event, command_of(handler), tool): handler
        for event, groups in ours.items()
        for entry in groups
        for handler in entry["hooks"]
        for tool in str(entry.get("matcher") or _EVERY).split("|")
        if re.fullmatch(r"[\w.*-]+", tool)
    }
