"""Changes to an approved learning that leave the rest of its file as the owner wrote it."""

import json
import re
from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain.ids import sha256
from plasticity.domain.learning import Approved, Trigger
from plasticity.domain.proposal import LearningChange
from plasticity.store import changes
from plasticity.text import front_matter

_LISTS = ("keywords", "phrase", "command", "path", "pattern", "error", "tools")


def setting(current: Approved, **fields: str) -> LearningChange:
    """Set plain front-matter keys, a line each. An empty value removes its key."""
    learning, source = replace(current.learning, **fields), current.source
    head = front_matter.find(source)
    if not head or not re.search(r"^when *:", head.text, re.M | re.I):
        return changes.replacing(current, learning)  # Flow style, or indented.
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
        key: tuple(dict.fromkeys(value for each in triggers for value in getattr(each, key)))
        for key in _LISTS
    }
    if any(not each.tools and (each.path or each.pattern or each.error) for each in triggers):
        lists["tools"] = ()
    finish = next((each.finish for each in triggers if each.finish), None)
    return Trigger(always=any(each.always for each in triggers), finish=finish, **lists)
