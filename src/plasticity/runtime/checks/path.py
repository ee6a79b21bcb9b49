"""The `path` check: whether a call touches a file that a glob names, as `.gitignore` reads one."""

from plasticity.runtime.action import BEFORE, CHANGE, READ
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.checks import Entry, Parts
    from plasticity.runtime.evaluate import Case

FIELDS = {"path": Field("Fire on a tool call that touches this file glob.")}
WATCHES = {BEFORE: (READ, CHANGE)}
BY_TOOL = True

_PART = r"(?:^|(?<=[/{,]))\*\*/|\*\*|\[[!^]?[^\]\[]+\]|."
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_BRACES = {"{": "(?:", ",": "|", "}": ")"}


def compile(value: "Sequence[str]") -> "Parts":
    from plasticity.runtime.literals import needs_of

    return (("path", needs_of(pattern), pattern) for pattern in map(_pattern, value))


def judge(part: str, entry: "Entry", case: "Case") -> str:
    _, _, pattern, tools = entry
    if not tools and case.action.kind not in WATCHES[BEFORE]:
        return NO_CHANCE
    from plasticity.runtime.regex import search

    return BROKEN if any(search(pattern, name) for name in case.names) else NO_CHANCE


def problem(value: "Sequence[str]") -> str:
    return ""  # Any text is a glob.


def describe(value: "Sequence[str]") -> str:
    return f"when the agent touches {either(value)}"


def _pattern(glob: str) -> str:
    """The glob as an RE2 pattern, which is tried on each of a file's names."""
    import re

    glob = glob.replace("\\", "/")
    anywhere = "/" not in glob.rstrip("/")
    glob, balanced = glob.removeprefix("./").rstrip("/"), glob.count("{") == glob.count("}")
    parts, depth = [], 0
    for part in re.findall(_PART, glob, re.S):
        if balanced and (part == "{" or (depth and part in _BRACES)):
            depth += {"{": 1, "}": -1}.get(part, 0)
            parts.append(_BRACES[part])
        elif len(part) > 2 and part.startswith("["):
            # `app/[id]/page.tsx` names a folder far more often than a class of letters.
            parts.append(f"(?:{part.replace('[!', '[^')}|{re.escape(part)})")
        else:
            parts.append(_WILD.get(part) or re.escape(part))
    start = "(?:^|/)" if anywhere else "^"
    if glob.startswith("/"):
        start, parts = "^/?", parts[1:]
    return f"(?s){start}{''.join(parts)}{'$' if glob.endswith('*') and not anywhere else '(?:/|$)'}"
