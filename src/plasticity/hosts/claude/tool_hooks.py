"""The tools and events that the approved learnings need a hook for, and no others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from plasticity.domain.events import AGENT_TOOLS
from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime.calls import EDIT_TOOLS, PATH_TOOLS, SHELL_TOOLS

EVERY = "*"

_KNOWN = (*SHELL_TOOLS, *PATH_TOOLS, *AGENT_TOOLS, "Glob", "WebFetch", "WebSearch", "Skill")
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
    named = [_matcher(name) for name in when.tools]
    if when.command:
        yield "PreToolUse", SHELL_TOOLS
    if when.path:
        yield "PreToolUse", named or PATH_TOOLS
    for pattern in when.pattern:
        yield "PreToolUse", named or _named_by(pattern)
    if when.error:
        yield "PostToolUseFailure", named or [EVERY]
        yield "PostToolUse", [t for t in SHELL_TOOLS if not named or {t, EVERY} & set(named)]
        if set(named) & set(EDIT_TOOLS) or any(map(_REFUSED_EDIT.search, when.error)):
            yield "PostToolBatch", [EVERY]
    if when.finish:
        yield "PostToolUse", (*SHELL_TOOLS, *EDIT_TOOLS)
        yield "PostToolUseFailure", SHELL_TOOLS
        yield "Stop", [EVERY]
        yield "SubagentStop", [EVERY]


def _matcher(name: str) -> str:
    """A name that would not be safe in a matcher is left to the hook to compare."""
    if not re.fullmatch(r"[\w-]+\*?", name):
        return EVERY
    return _SPELLING.get(name.lower(), name.replace("*", ".*"))


def _named_by(pattern: str) -> list[str]:
    found = _NAMES_ITS_TOOLS.fullmatch(pattern)
    names = (found[1] or found[2]).split("|") if found else []
    return names if names and set(names) <= set(_KNOWN) else [EVERY]
