"""A learning's front matter as form fields, and back. Each value is text, with one item a line."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from plasticity.domain.check import EXAMPLES
from plasticity.domain.learning import Learning
from plasticity.rules import examples
from plasticity.runtime import checks, triggers
from plasticity.runtime.checks import CODE, FLAG, REGEX, Field
from plasticity.runtime.rules import GLOBAL
from plasticity.store import learning_file
from plasticity.text import front_matter

Values = Mapping[str, str]
"""By a field's name, such as `scope`, `when.finish.run` or `check.0.except`."""

_ACTIONS = {
    "remind": "Remind the agent",
    "pause": "Stop the first attempt",
    "ask": "Ask me first",
    "block": "Block every attempt",
}
_LEVELS = {"draft": "Draft: not delivered", "confirmed": "Confirmed", "permanent": "Permanent"}
_FLAGS = {"": "Not set", "true": "Yes", "false": "No"}
_PROMPTS = {
    "always": Field("Give it at the start of every session.", FLAG),
    "keywords": Field("Give it when a prompt is about these words."),
    "phrase": Field("Give it when a prompt says this."),
}
_TOOLS = Field("Narrow path, pattern and error to these tools.")
_ONLY = {
    "os": Field("macos, linux or windows."),
    "machine": Field("The names of machines."),
    "agent": Field("Types of subagent, or main."),
    "host": Field("claude, codex or gemini."),
}
_EXAMPLES = {
    "broken": Field("Examples that it must stop. They are tried as you type."),
    "kept": Field("Examples that it must let pass."),
}


class Control(NamedTuple):
    name: str
    label: str
    value: str
    help: str = ""
    options: Mapping[str, str] = {}
    """By value, the words of each option. Without any, it is typed."""
    many: bool = False


class Fieldset(NamedTuple):
    title: str
    shown: list[Control]
    more: list[Control]
    """Those that are empty, which a phone has no room for."""


def fieldsets(source: str, typed: Values, projects: Mapping[str, str]) -> list[Fieldset]:
    """For the file `source`, with what has been `typed` into them since."""
    values = {**_values(_parsed(source)), **typed}
    scopes = {values["scope"]: values["scope"], **projects, GLOBAL: "Every project"}
    first = [
        Control("scope", "Where", values["scope"], options=scopes),
        Control("action", "What it does", values["action"], options=_ACTIONS),
    ]
    level = Control("level", "Level", values["level"], options=_LEVELS)
    only = _fieldset("Scope", [_control(f"only.{k}", f, values) for k, f in _ONLY.items()], first)
    found = [only._replace(more=[level, *only.more])]
    numbers = _check_numbers(values)
    for number in [*numbers, max(numbers, default=-1) + 1]:
        name = f"check.{number}.kind"
        kind = values.get(name, "")
        kinds = {"": "None", **{each: each.capitalize() for each in checks.KINDS}}
        chooser = Control(name, "Kind", kind, options=kinds)
        own = [_control(f"check.{number}.{k}", f, values) for k, f in _of_kind(kind).items()]
        title = "Check" if kind else "Add a check"
        is_new = not any(control.value for control in own)
        found.append(_fieldset(title, own[is_new:], [chooser, *own[:is_new]]))
    when = [_control(f"when.{key}", field, values) for key, field in _triggers()]
    return [*found[:-1], _fieldset("Triggers", when), found[-1]]


def head(source: str, typed: Values) -> str:
    """The front matter of `source`, as the fields now have it. What they leave out is kept."""
    learning = _parsed(source)
    values = {**_values(learning), **typed}
    when: dict[str, Any] = {}
    for key, field in _triggers():
        if value := _read(values.get(f"when.{key}", ""), field):
            name, _, part = key.partition(".")
            when[name] = {**when.get(name, {}), part: value} if part else value
    if made := [_check(number, values, learning) for number in _check_numbers(values)]:
        when["check"] = made
    only = {key: _read(values.get(f"only.{key}", ""), field) for key, field in _ONLY.items()}
    fields = {key.strip().lower(): value for key, value in front_matter.split(source)[0].items()}
    fields |= {key: values[key] for key in ("scope", "action", "level")}
    fields |= {"when": when, "only": {key: names for key, names in only.items() if names}}
    if when.keys() & {"check", "about"} or only["host"]:
        fields["format"] = learning_file.FORMAT
    return f"---\n{front_matter.dump({key: value for key, value in fields.items() if value})}---"


def _parsed(source: str) -> Learning:
    return learning_file.parse("edited", source)


def _triggers() -> Iterator[tuple[str, Field]]:
    yield from _PROMPTS.items()
    for name in triggers.NAMES:
        for key, field in checks.trigger(name).FIELDS.items():
            # Space at either end of a pattern is part of it.
            field = Field(field.help, REGEX) if name == "pattern" else field
            yield (name if checks.is_list(name) else f"{name}.{key}"), field
    yield "tools", _TOOLS


def _of_kind(kind: str) -> dict[str, Field]:
    return {**checks.kind(kind).FIELDS, **_EXAMPLES} if kind in checks.KINDS else {}


def _check_numbers(values: Values) -> list[int]:
    names = (name.split(".") for name, kind in values.items() if kind and name.endswith(".kind"))
    return sorted(int(parts[1]) for parts in names if parts[1].isdecimal() and len(parts[1]) < 4)


def _values(learning: Learning) -> dict[str, str]:
    when = msgspec.to_builtins(learning.when)
    nested = {"when": when, "only": msgspec.to_builtins(learning.only)}
    nested["check"] = dict(enumerate(when.pop("check", ())))
    found = {"scope": learning.scope, "action": learning.action, "level": learning.level}

    def add(name: str, value: object) -> None:
        if isinstance(value, dict):
            for key, inner in value.items():
                add(f"{name}.{key}", inner)
        else:
            items = value if isinstance(value, (list, tuple)) else [value]
            found[name] = "\n".join(_line(name.rpartition(".")[2], item) for item in items)

    for name, value in nested.items():
        add(name, value)
    return found


def _line(key: str, item: Any) -> str:
    """What takes more than a line stands in a short form, and is kept while that line is."""
    if isinstance(item, str) and "\n" not in item:
        return item
    return examples.shown(item) if key in EXAMPLES else json.dumps(item, ensure_ascii=False)


def _check(number: int, values: Values, old: Learning) -> dict[str, Any]:
    kind = values[f"check.{number}.kind"]
    before = old.when.check[number] if number < len(old.when.check) else {}
    check: dict[str, Any] = {"kind": kind}
    for key, field in _of_kind(kind).items():
        held = before.get(key, [])
        held = held if isinstance(held, list) else [held]
        if (value := _read(values.get(f"check.{number}.{key}", ""), field, key, held)) != []:
            check[key] = value
    return check


def _read(text: str, field: Field, key: str = "", held: Sequence[object] = ()) -> Any:
    lines = [line for line in text.splitlines() if line.strip()]
    lines = lines if field.holds in (REGEX, CODE) else [line.strip() for line in lines]
    if field.holds == FLAG and lines in (["true"], ["false"]):
        return lines == ["true"]
    left, items = list(held), list[object]()
    for line in lines:  # Two examples may have one short form.
        same = next((n for n, item in enumerate(left) if _line(key, item) == line), None)
        items.append(line if same is None else left.pop(same))
    return items if field.many or len(items) != 1 else items[0]


def _control(name: str, field: Field, values: Values) -> Control:
    words = name.split(".")[2 if name.startswith("check.") else 1 :]
    label = " ".join(["only"] * name.startswith("only.") + words).replace("_", " ").capitalize()
    choices = {"": "Not set", **{choice: choice for choice in field.choices}}
    options = _FLAGS if field.holds == FLAG else choices if choices.keys() - {""} else {}
    help_ = field.help.replace("With --", "With ")
    return Control(
        name, label, values.get(name, ""), help_, {} if field.many else options, field.many
    )


def _fieldset(title: str, controls: list[Control], first: Sequence[Control] = ()) -> Fieldset:
    filled = [control for control in controls if control.value]
    return Fieldset(title, [*first, *filled], [c for c in controls if not c.value])
