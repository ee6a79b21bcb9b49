"""Reads a Codex patch into one step for each file that it changes."""

from plasticity.runtime.action import CREATE, DELETE, EDIT
from plasticity.runtime.wire.translated import whole_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.wire.translated import Step

_ADD, _UPDATE, _DELETE = "*** Add File", "*** Update File", "*** Delete File"
_MOVE = "*** Move to"


def steps(patch: str, folder: str) -> "list[Step]":
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        # Codex takes an indented heading too, except where it could be a line of context.
        in_update = bool(sections) and sections[-1][0] in (_UPDATE, _MOVE)
        heading, _, path = (line if in_update else line.lstrip()).partition(": ")
        if heading in (_ADD, _UPDATE, _DELETE, _MOVE):
            sections.append((heading, whole_path(path.strip(), folder), []))
        elif line.rstrip() == "*** End Patch":
            break
        elif sections and not line.startswith("***"):
            sections[-1][2].append(line)
    found: list[Step] = []
    for heading, path, lines in sections:
        if heading == _ADD:
            found.append(added(path, "".join([f"{row[1:]}\n" for row in lines if row[:1] == "+"])))
        elif heading == _DELETE:
            found.append(deleted(path))
        elif heading == _UPDATE:
            found += updated(path, lines)
        elif found:  # The hunks follow the new name.
            found += updated(found.pop()[1]["file_path"], lines, path)
    return found


def added(path: str, content: str) -> "Step":
    return "Write", {"file_path": path, "content": content}


def deleted(path: str) -> "Step":
    return "Edit", {"file_path": path, "effect": DELETE}


def updated(path: str, lines: "list[str]", moved_to: str = "") -> "list[Step]":
    """`lines` are hunks, each after an `@@` line. A move also deletes and creates."""
    hunks: list[tuple[list[str], list[str]]] = [([], [])]
    for line in lines:
        mark = line[:1]
        if line.startswith("@@"):
            hunks.append(([], []))
            continue
        if mark in ("-", " ", ""):
            hunks[-1][0].append(f"{line[1:]}\n")
        if mark in ("+", " ", ""):
            hunks[-1][1].append(f"{line[1:]}\n")
    edits = [_replacement("".join(old), "".join(new)) for old, new in hunks if old != new]
    how = edits[0] if len(edits) == 1 else {"edits": edits}
    found: list[Step] = [("Edit", {"file_path": path, **how, "effect": EDIT})]
    if not moved_to or moved_to == path:
        return found
    arrival: Step = "Edit", {"file_path": moved_to, "edits": [], "effect": CREATE}
    return [*found[: len(edits)], deleted(path), arrival]


def _replacement(old: str, new: str) -> "dict[str, str]":
    if old and new:  # The file's last line may have no line end.
        old, new = old[:-1] or old, new[:-1] if old[:-1] else new
    return {"old_string": old, "new_string": new}
