"""The `path` trigger: whether a call touches a file that a glob names."""

from plasticity.runtime.action import BEFORE, CHANGE, READ
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.checks import Parts, Watches
    from plasticity.runtime.evaluate import Case

FIELDS = {"path": Field("Fire on a tool call that touches this file glob.")}


def watches(value: object) -> "Watches":
    return {BEFORE: (READ, CHANGE)}


def compile(value: "Sequence[str]") -> "Parts":
    from plasticity.runtime import globs

    return ((BEFORE, "path", globs.needs([glob]), globs.pattern_of(glob)) for glob in value)


def judge(pattern: str, case: "Case") -> str:
    if case.action.by or (not case.tools and case.action.kind not in (READ, CHANGE)):
        return NO_CHANCE
    from plasticity.runtime.regex import search

    return BROKEN if any(search(pattern, name) for name in case.names) else NO_CHANCE


def problem(value: "Sequence[str]") -> str:
    return ""  # Any text is a glob.


def describe(value: "Sequence[str]") -> str:
    return f"when the agent touches {either(value)} with a file tool (not in the shell)"
