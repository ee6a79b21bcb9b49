"""Builds the exact changes that proposals carry."""

import json
import re
from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain import sha256
from plasticity.domain.check import without_examples
from plasticity.domain.learning import About, Approved, Learning, Trigger
from plasticity.domain.proposal import LearningChange
from plasticity.store import learning_file
from plasticity.text import front_matter

_LISTS = ("keywords", "phrase", "command", "path", "pattern", "error", "tools")


def adding(learning: Learning) -> LearningChange:
    source = learning_file.render(learning)
    return LearningChange(id=learning.id, before=None, after=source, learning=learning)


def replacing(current: Approved, learning: Learning) -> LearningChange:
    return replace(adding(learning), before=sha256(current.source))


def retiring(current: Approved) -> LearningChange:
    return LearningChange(id=current.learning.id, before=sha256(current.source), after=None)


def renamed(learning: Learning, name: str) -> Learning:
    """The learning under another id, remembering the one that it came with."""
    if name == learning.id:
        return learning
    return replace(learning, id=name, origin_id=learning.origin_id or learning.id)


def setting(current: Approved, **fields: str) -> LearningChange:
    """Set plain front-matter keys, one to a line. An empty value removes its key."""
    learning, source = replace(current.learning, **fields), current.source
    head = front_matter.find(source)
    if not head or not re.search(r"^when *:", head.text, re.M | re.I):
        return replacing(current, learning)  # Flow style, or indented.
    block = head.text
    newline = "\r\n" if "\r\n" in block else "\n"
    for key, value in fields.items():
        plain = re.fullmatch(r"[a-z][\w:-]*\w", value)
        line = f"{key}: {value if plain else json.dumps(value)}{newline}" if value else ""
        old = re.search(rf"^[\"']?{key}[\"']? *:.*\n(?:[ \t]+[^#\s].*\n)*", block, re.M | re.I)
        block = block[: old.start()] + line + block[old.end() :] if old else block + line
    after = source[: head.start] + block + source[head.end :]
    return LearningChange(id=learning.id, before=sha256(source), after=after, learning=learning)


def any_of(triggers: Sequence[Trigger]) -> Trigger:
    """A trigger that fires whenever one of these does. It has room for only one `finish`."""
    lists = {
        key: tuple(dict.fromkeys(value for when in triggers for value in getattr(when, key)))
        for key in _LISTS
    }
    if any(not when.tools and (when.path or when.pattern or when.error) for when in triggers):
        lists["tools"] = ()
    finish = next((when.finish for when in triggers if when.finish), None)
    always = any(when.always for when in triggers)
    subjects = [when.about for when in triggers if when.about]
    about = About(
        files=tuple(dict.fromkeys(glob for subject in subjects for glob in subject.files)),
        commands=tuple(dict.fromkeys(line for subject in subjects for line in subject.commands)),
    )
    checks = {repr(without_examples(check)): check for when in triggers for check in when.check}
    return Trigger(
        always=always,
        finish=finish,
        about=about if subjects else None,
        check=tuple(checks.values()),
        **lists,
    )
