"""Finds the parts of a learning's trigger or audience that nothing can ever match."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime.action import CHANGE, COMMAND, READ
from plasticity.runtime.wire.translated import TOOLS
from plasticity.runtime.words import split, terms

_NO_GLOB = {
    r"^[\"'`“”‘’].*[\"'`“”‘’]$": "has quotes around it: take them off",
    r"\S,\s+\S": "is a list in one text: give each glob by itself",
    r"^!": "starts with `!`, and a path trigger has no exceptions: use a `path` check",
    r"^\$\{?[A-Z_]+\}?/|^%\w+%": "names a variable: start it at `~` or at the repository",
    r"^[A-Z][A-Za-z]+\(.+\)$": "is a permission rule: give only the glob inside the brackets",
    r"^\^|\w\$$|\\\.\w+\)?$": "is a regex: write a glob such as `*.env`, or use `pattern`",
    r"(?:^|/)\.\./": "holds `..`: start it at `~` or at the repository",
}
_REGEX = re.compile(r"^\^\w|^[^'\"]*\w(?:\\s[+*]|\.[*+] ?-)|^\\b\w")
_BRACES = re.compile(r"\{[^{}]*,[^{}]*\}")
_FILE_TOOLS = {tool.lower() for tool in (*TOOLS[READ], *TOOLS[CHANGE])}
_SHELLS = {tool.lower() for tool in TOOLS[COMMAND]}


def dead_parts(learning: Learning) -> Iterator[str]:
    """A sentence on each. A malformed command, pattern or check has its own `problem`."""
    when = learning.when
    yield from dead_tool_parts(when)
    if when.keywords and not terms(" ".join(when.keywords)):
        yield "Its keywords can never fire: the matcher ignores every one of those words."
    if not all(map(split, when.phrase)):
        yield "A phrase that has no words can never fire."


def dead_tool_parts(when: Trigger) -> Iterator[str]:
    """Those by which a guard would stop a call."""
    yield from filter(None, map(_glob_problem, _globs(when)))
    for command in filter(_REGEX.search, when.command):
        yield f"The command `{command}` can never fire, as it is a regex: use `pattern`."
    if when.path and when.tools and {tool.lower() for tool in when.tools} <= _SHELLS:
        yield "Its `path` can never fire, as `tools` names only a shell. Use a `path` check."
    for tool in when.tools:
        known = get_close_matches(tool.lower(), [*_FILE_TOOLS, *_SHELLS], 1, 0.75)
        if not re.fullmatch(r"[\w.*-]+", tool) or (known and _is_misspelt(tool, known[0])):
            yield f"No tool is called `{tool}`, so it can never fire on that. Try Bash or Edit."


def _is_misspelt(tool: str, closest: str) -> bool:
    """Other hosts' tools, such as `read_file`, and a server's may well look like one of ours."""
    return tool.isalpha() and tool.lower() != closest and abs(len(tool) - len(closest)) <= 1


def _globs(when: Trigger) -> list[str]:
    edited = when.finish.edited if when.finish else ()
    return [*when.path, *edited, *(when.about.files if when.about else ())]


def _glob_problem(glob: str) -> str:
    plain = _BRACES.sub("x", glob)
    why = next((why for shape, why in _NO_GLOB.items() if re.search(shape, plain)), "")
    return why and f"The path `{glob}` can never fire, as it {why}."
