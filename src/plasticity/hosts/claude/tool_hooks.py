"""The tools and events that the approved learnings need a hook for, and no others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime.action import AFTER, ANY, BEFORE, FAILED, STOP
from plasticity.runtime.wire.claude import EDIT_TOOLS, TOOLS

EVERY = "*"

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


def matchers(learnings: Iterable[Learning], before: Iterable[str] = ()) -> dict[str, str]:
    """A matcher for each event, empty for all tools. `before` are tools that need PreToolUse."""
    tools = defaultdict[str, set[str]](set, PreToolUse=set(before))
    for learning in learnings:
        if learning.level != "draft":
            for event, names in _needs(learning.when):
                tools[event].update(names)
    return {
        event: "" if EVERY in names else "|".join(sorted(names))
        for event, names in sorted(tools.items())
        if names
    }


def _needs(when: Trigger) -> Iterator[tuple[str, Iterable[str]]]:
    listed = [_matcher(name) for name in when.tools]
    for name, (kind, value) in when.checks.items():
        named = listed if kind.BY_TOOL else []
        if name == "pattern" and not named:
            named = [tool for pattern in value for tool in _named_by(pattern)]
        for moment, actions in kind.WATCHES.items():
            tools = [EVERY] if ANY in actions else [t for action in actions for t in TOOLS[action]]
            if named and moment == AFTER and ANY not in actions:
                tools = [tool for tool in tools if {tool, EVERY} & set(named)]
            elif named and moment != STOP:
                tools = named
            yield from ((event, tools) for event in _EVENTS[moment])
    if when.error and (set(listed) & set(EDIT_TOOLS) or any(map(_REFUSED_EDIT.search, when.error))):
        yield "PostToolBatch", [EVERY]


def _matcher(name: str) -> str:
    """A name that would not be safe in a matcher is left to the hook to compare."""
    if not re.fullmatch(r"[\w-]+\*?", name):
        return EVERY
    return _SPELLING.get(name.lower(), name.replace("*", ".*"))


def _named_by(pattern: str) -> list[str]:
    found = _NAMES_ITS_TOOLS.fullmatch(pattern)
    names = (found[1] or found[2]).split("|") if found else []
    return names if names and set(names) <= set(_KNOWN) else [EVERY]
