"""Internal. The kinds of check, one module each, and what they have in common.

The hook loads a kind when its prefilter hits, so what only `compile` needs is imported there.
"""

import sys

from plasticity.runtime.evaluate import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any, Protocol

    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.rules import Compiled

    Needs = list[tuple[str, ...]]  # The text, in lower case, must hold one word of each tuple.
    Entry = tuple[Needs, int, Any, list[str]]  # Needs, the check's number, its test, its tools.
    Parts = Iterator[tuple[str, Needs, object]]  # A part's name, its needs and its test.

    class Kind(Protocol):
        """`value` is what a learning holds under the kind's name in `when`."""

        FIELDS: "dict[str, Field]"
        """One field of the kind's own name makes `value` a list; others make it a mapping."""
        WATCHES: dict[str, tuple[str, ...]]
        """By moment, the kinds of action that it needs a hook for."""
        BY_TOOL: bool
        """Whether `tools` narrows it."""

        def compile(self, value: Any) -> Parts: ...
        def judge(self, part: str, entry: Entry, case: Case) -> str:
            """A verdict, or a word to note for later in the session."""

        def problem(self, value: Any) -> str:
            """Why `value` is refused, or nothing."""

        def describe(self, value: Any) -> str:
            """When it applies, as the end of a sentence such as "Blocks the call ..."."""


NAMES = tuple({name: None for parts in PARTS.values() for name, _, _ in parts})


class Field:
    """A key in a learning's file, which is also a flag of `add`."""

    def __init__(self, help: str, many: bool = True, also: str = "", holds: str = "") -> None:
        self.help, self.many, self.holds = help, many, holds
        self.also = also.split()  # Its other spellings.


def kind(name: str) -> "Kind":
    module = f"{__name__}.{name}"
    found: Any = sys.modules.get(module) or __import__(module, fromlist=["judge"])
    return found  # type: ignore[no-any-return]


def is_list(name: str) -> bool:
    """Whether the kind's value is a list, and not a mapping of its fields."""
    return list(kind(name).FIELDS) == [name]


def used_by(when: "Mapping[str, Any]") -> "dict[str, tuple[Kind, Any]]":
    """By name, each kind that a trigger uses, with its value."""
    return {name: (kind(name), when[name]) for name in NAMES if when.get(name)}


def index(rules: "Sequence[Compiled]") -> "dict[str, list[Entry]]":
    """The snapshot entries that `evaluate` reads. A check's number is its rule's position."""
    entries: dict[str, list[Entry]] = {}
    for number, rule in enumerate(rules):
        for used, value in used_by(rule["when"]).values():
            tools = [name.lower() for name in rule["when"].get("tools", ()) if used.BY_TOOL]
            for part, needs, test in used.compile(value):
                entries.setdefault(f"call:{part}", []).append((needs, number, test, tools))
    return entries


def either(values: "Sequence[str]") -> str:
    return " or ".join([f"`{value}`" for value in values])
