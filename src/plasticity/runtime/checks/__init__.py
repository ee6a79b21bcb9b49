"""Internal. The kinds of check, one module each, and what they have in common.

The hook loads a kind when its prefilter hits, so what only `compile` needs is imported there.
"""

import sys

from plasticity.runtime.action import CHANGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any, Protocol

    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.rules import Compiled

    Check = dict[str, Any]
    """One mapping under `when.check`, as `domain.check.read` leaves it. Unset fields are absent."""
    Needs = list[tuple[str, ...]]
    """The text, in lower case, must hold one word of each tuple. With none, any text will do."""
    Parts = Iterator[tuple[str, str, Needs, object]]
    """A moment, the text of `Case.text` to search, its needs, and a test that marshal can store."""
    Watches = Mapping[str, Sequence[str]]

    class Watcher(Protocol):
        """What kinds of check share with the modules of `runtime.triggers`."""

        FIELDS: "dict[str, Field]"

        def watches(self, check: Any) -> Watches:
            """By moment, the kinds of action that it needs a hook for."""

        def compile(self, check: Any) -> Parts: ...
        def judge(self, test: Any, case: Case) -> str:
            """A verdict. `case.broken` and `case.unable` make one that says more."""

        def problem(self, check: Any) -> str:
            """Why it is refused, or nothing. Each field of a check is already sound by itself."""

        def describe(self, check: Any) -> str:
            """When it is broken, as the end of "Blocks the call ...": "when the agent runs `x`"."""

    class Kind(Watcher, Protocol):
        def passes(self, check: Check) -> str:
            """What comes near and is let through, as the end of "It lets pass ..."."""

        def misses(self, check: Check) -> str:
            """The end of "It cannot see ..."."""

        def example(self, check: Check, text: str) -> dict[str, Any]:
            """The scenario that a bare string stands for, such as `{"steps": [{"run": text}]}`."""


KINDS = (
    "command",
    "path",
    "content",
    "commit",
    "branch",
    "order",
    "finish",
    "paired",
    "asked",
    "reply",
)

# What a field holds. The reader refuses a value that is not one. Space at either end of a REGEX
# or of CODE is kept, and CODE may also be a mapping.
TEXT, GLOB, REGEX, COMMAND_LINE, CODE = "text", "glob", "regex", "command", "code"
FLAG, NUMBER = "true or false", "number"

CHANCE = "chance"
"""A part on the `command` text that can only find a rule kept. The hook does without it."""


class Field:
    """A key of a check. `add`, the page, the docs and the model's prompt are made from these."""

    def __init__(
        self,
        help: str,
        holds: str = TEXT,
        many: bool = True,
        choices: str = "",
        also: str = "",
        other_names: "Mapping[str, str] | None" = None,
    ) -> None:
        self.help, self.holds = help, holds
        self.many = many and holds not in (FLAG, NUMBER)  # Whether its value is a list.
        self.choices = choices.split()
        self.also = also.split()  # Its other spellings.
        self.other_names = other_names or {}  # Of its choices.


def load(module: str) -> "Any":
    """A module of `runtime`, such as `checks.command`."""
    name = f"plasticity.runtime.{module}"
    return sys.modules.get(name) or __import__(name, fromlist=["judge"])


def kind(name: str) -> "Kind":
    found: Kind = load(f"checks.{name}")
    return found


def trigger(name: str) -> "Watcher":
    found: Watcher = load(f"triggers.{name}")
    return found


def is_list(name: str) -> bool:
    """Whether a trigger's value is a list, and not a mapping of its fields."""
    return list(trigger(name).FIELDS) == [name]


class Use:
    """One trigger or check of a learning."""

    def __init__(self, module: str, value: "Any", tools: "Sequence[str]" = (), key: str = ""):
        self.module, self.value = module, value
        self.tools = tools  # The only tools that it applies to, if there are any.
        self.key = key  # Starts its notes, to tell them from those of the learning's other checks.

    @property
    def watcher(self) -> "Watcher":
        found: Watcher = load(self.module)
        return found

    @property
    def watches(self) -> "Watches":
        return self.watcher.watches(self.value)

    @property
    def sees_changes(self) -> bool:
        """Whether it is also given what commands change. A trigger sees only the edit tools."""
        return bool(self.key) and any(CHANGE in actions for actions in self.watches.values())


def used_by(when: "Mapping[str, Any]") -> "list[Use]":
    from plasticity.runtime.triggers import BY_TOOL, NAMES

    tools = when.get("tools", ())
    return [
        Use(f"triggers.{name}", when[name], tools if name in BY_TOOL else ())
        for name in NAMES
        if when.get(name)
    ] + [
        Use(f"checks.{check['kind']}", check, key=f"{position}.")
        for position, check in enumerate(when.get("check", ()))
    ]


def index(rules: "Sequence[Compiled]", chances: bool = False) -> "dict[str, Any]":
    """The snapshot entries that `evaluate` reads. A rule's number is its position.

    Each test has an entry of its own, so that a call loads only those that it comes near.
    `chances` is for a replay, which counts how often a rule was kept.
    """
    entries: dict[str, Any] = {}
    slot = 0
    for number, rule in enumerate(rules):
        for use in used_by(rule["when"]):
            entries.setdefault("ids", {})[number] = rule["id"]
            if use.sees_changes:
                entries.setdefault("changes", []).append(number)
            tools = [name.lower() for name in use.tools]
            try:
                parts = list(use.watcher.compile(use.value))
            except Exception as error:  # One broken check must not keep the others from the hook.
                reason = f"it could not be compiled ({type(error).__name__})"
                entries.setdefault("uncompiled", {})[number] = reason
                continue
            for moment, field, needs, test in parts:
                if field == CHANCE and not chances:
                    continue
                field = "command" if field == CHANCE else field
                if field not in (fields := entries.setdefault(f"call:{moment}", [])):
                    fields.append(field)
                entries.setdefault(f"call:{moment}:{field}", []).append((needs, slot, number))
                entries[f"test:{slot}"] = (use.module, test, tools, use.key)
                slot += 1
    return entries


def either(values: "Sequence[str]") -> str:
    return " or ".join([f"`{value}`" for value in values])


def commands(values: "Sequence[str]", joiner: str = " or ") -> str:
    """Commands in a sentence. A family is put into words."""
    from plasticity.runtime.shell.families import FAMILIES

    def said(value: str) -> str:
        if not (members := value[0] == "@" and FAMILIES.get(value[1:])):
            return f"`{value}`"
        # Git is in every project, but another language's tool would mislead.
        shown = f" (such as {either(members[:2])})" if members[0].startswith("git ") else ""
        return f"any {value[1:]} command{shown}"

    return joiner.join([said(value) for value in values])
