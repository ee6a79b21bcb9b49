"""What the checks make of an action. The hook and every replay ask here.

Each check has words without which it cannot apply. Those are looked for first, so an action that
is near no check loads no kind's module, no shell parser and no regex engine.
"""

from plasticity.runtime.action import AFTER, BEFORE, STOP
from plasticity.runtime.startup import dumps, exists, getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Mapping, Sequence
    from typing import Any

    from plasticity.runtime.action import Action
    from plasticity.runtime.checks import Entry, Needs
    from plasticity.runtime.snapshot import Snapshot

    # By a check's number, what it has noted, and whether the agent that asks answers for that.
    Notes = Mapping[int, Sequence[tuple[str, bool]]]

KEPT, BROKEN, NO_CHANCE, CANNOT_TELL = VERDICTS = "kept", "broken", "no chance", "cannot tell"

# What is tried at each moment: a module of `checks`, a part of it, and the field of the action
# that must hold the part's words. With no field, the entries that have notes are judged.
PARTS = {
    BEFORE: (
        ("command", "command", "command"),
        ("path", "path", "path"),
        ("pattern", "pattern", "tool"),
    ),
    AFTER: (
        ("error", "error", "output"),
        ("finish", "edited", "path"),
        ("finish", "run", "command"),
    ),
    STOP: (("finish", "run", ""),),
}

_LONG = 200_000  # Past this, one pass for all words is quicker than one for each.
_WINDOW = 50_000


def evaluate(
    index: "Snapshot | dict[str, Any]", moment: str, action: "Action", notes: "Notes | None" = None
) -> "dict[str, list[int]]":
    """By verdict, the numbers of the checks that had a chance, best first.

    Any other key is a note, which the caller keeps and hands back for later actions.
    """
    found: dict[str, set[int]] = {}
    case = Case(moment, action, notes or {})
    for name, part, field in PARTS[moment]:
        entries = index.get(f"call:{part}") if not field or getattr(action, field) else None
        if not entries:
            continue
        if field:
            near = _near(entries, case.text(field), action)
        else:
            near = [entry for entry in entries if entry[1] in case.notes]
        if near:
            from plasticity.runtime.checks import kind

            for entry in near:
                if (verdict := kind(name).judge(part, entry, case)) != NO_CHANCE:
                    found.setdefault(verdict, set()).add(entry[1])
    return {verdict: sorted(numbers) for verdict, numbers in found.items()}


class Case:
    """All that a check may know: the action, the session's notes, and what is looked up for it."""

    def __init__(self, moment: str, action: "Action", notes: "Notes") -> None:
        self.moment, self.action, self.notes = moment, action, notes
        self.cache: dict[str, Any] = {}  # For work that several checks share, such as a parse.

    def text(self, field: str) -> str:
        """The field in the form in which the prefilter searches it."""
        action = self.action
        if field == "command":
            return action.text.replace('"', "").replace("'", "").replace("\\", "")
        if field == "path":
            return "\n".join(self.names)
        if field == "tool":
            return f"{self.call[0]}\n{within_limit(self.call[1], [])}"
        if field == "output":
            return action.output if action.failed or action.command else ""
        return str(getattr(action, field))

    @property
    def names(self) -> "Sequence[str]":
        """Each way to write the action's path."""
        if "names" not in self.cache:
            self.cache["names"] = _names_of(self.action.path[:_WINDOW], self.action.folder)
        return tuple(self.cache["names"])

    @property
    def call(self) -> "Sequence[str]":
        """The tool's name before its input's values, and before its input as JSON."""
        if "call" not in self.cache:
            tool, given = self.action.tool, self.action.input
            self.cache["call"] = f"{tool} {' '.join(_strings(given))}", f"{tool} {dumps(given)}"
        return tuple(self.cache["call"])


def _near(entries: "list[Entry]", text: str, action: "Action") -> "list[Entry]":
    """The entries that apply to the action's tool, and whose words are all in `text`."""
    folded, tool = text.casefold(), action.tool.lower()
    held: Container[str] = folded
    if len(text) > _LONG and len(entries) > 4:
        from plasticity.runtime.regex import present

        held = present([*{w for entry in entries for words in entry[0] for w in words}], folded)
    found = []
    for entry in entries if text else ():
        for words in entry[0]:
            for word in words:
                if word in held:
                    break
            else:
                break
        else:
            if not entry[3] or any(_is_named(tool, name) for name in entry[3]):
                found.append(entry)
    return found


def _is_named(tool: str, name: str) -> bool:
    return tool.startswith(name[:-1]) if name.endswith("*") else tool == name


def _strings(value: object) -> "list[str]":
    if isinstance(value, (dict, list)):
        children = value.values() if isinstance(value, dict) else value
        return [text for child in children for text in _strings(child)]
    return [value] if isinstance(value, str) else []


def within_limit(text: str, needs: "Needs") -> str:
    """Of a long text: its start, its end, and where the pattern's most telling word first is."""
    if len(text) <= _LONG:
        return text
    folded = text.lower()
    at = max([folded.find(word) for word in needs[0]]) if needs else 0
    middle = text[max(at - _WINDOW // 2, 0) : at + _WINDOW // 2]
    return f"{text[:_WINDOW]}\n{middle}\n{text[-_WINDOW:]}"


def _names_of(path: str, folder: str) -> "list[str]":
    """The whole path, and the path from the session's folder, its repository and `~`."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    home = (getenv("HOME") or getenv("USERPROFILE")).replace("\\", "/").rstrip("/")
    if path.startswith("~/"):
        path = home + path[1:]
    elif not path.startswith("/") and path[1:2] != ":":
        path = f"{folder}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and len(parts) > 1:
            parts.pop()
        elif part != "." and (part or not parts):
            parts.append(part)
    names = [path := "/".join(parts)]
    for root, prefix in ((folder, ""), (home, "~/")):
        if root and path.startswith(f"{root}/"):
            names.append(prefix + path[len(root) + 1 :])
    for depth in range(min(len(parts) - 1, 40), 1, -1):
        if exists("/".join(parts[:depth]).replace("\0", "") + "/.git"):
            names.append("/".join(parts[depth:]))
            break
    return names
