"""Lays out the triggers on tool calls as the snapshot entries that `calls` reads."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from plasticity.runtime.commands import spec_of
from plasticity.runtime.globs import to_pattern
from plasticity.runtime.literals import Needs, needs_of
from plasticity.runtime.shell import commands_of

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled


def index(rules: "Sequence[Compiled]") -> dict[str, object]:
    entries: dict[str, list[object]] = {}
    for number, rule in enumerate(rules):
        tools = [name.lower() for name in rule["when"].get("tools", ())]
        for kind, needs, test in _triggers(rule["when"]):
            narrowed = tools if kind in ("path", "pattern", "error") else []
            entries.setdefault(f"call:{kind}", []).append((needs, number, test, narrowed))
    return dict(entries)


def command_problem(text: str) -> str:
    """Why `text` cannot be a `command` trigger; nothing if it can."""
    if not any(each.words for each in commands_of(text)):
        return "it names no program"
    if re.search(r"(?:^|\s)\d?[<>]", re.sub(r"'[^']*'|\"[^\"]*\"", "", text)):
        return "redirections are not compared, so it would match too much; use a `pattern`"
    return ""


def _triggers(when: dict[str, Any]) -> Iterator[tuple[str, Needs, object]]:
    finish = when.get("finish")
    commands = [("command", text) for text in when.get("command", ())]
    globs = [("path", glob) for glob in when.get("path", ())]
    if finish:
        commands.append(("run", finish["run"]))
        globs += [("edited", glob) for glob in finish["edited"]]
    for kind, text in commands:
        if specs := [spec_of(each) for each in commands_of(text) if each.words]:
            words = [w for name, sub, operands, _, _ in specs for w in (name, *sub, *operands)]
            flags = [flag for spec in specs for flag in spec[3]]
            words += [flag.partition("=")[0] if flag[1] == "-" else "-" for flag in flags]
            plain = {re.sub(r"[\"'\\]", "", word).casefold() for word in words} - {""}
            yield kind, [(w,) for w in sorted(plain, key=lambda w: (-len(w), w))], specs
    for kind, glob in globs:
        yield kind, needs_of(pattern := to_pattern(glob)), pattern
    for pattern in when.get("pattern", ()):
        yield "pattern", needs_of(pattern), pattern
    for error in when.get("error", ()):
        yield "error", [(error.casefold(),)], error.casefold()
