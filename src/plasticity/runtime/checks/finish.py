"""The `finish` check: a command must have run since the last edit to some files."""

from plasticity.runtime.action import AFTER, ANY, CHANGE, COMMAND, FAILED, STOP
from plasticity.runtime.checks import Field, either, kind
from plasticity.runtime.evaluate import BROKEN, KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from plasticity.runtime.checks import Entry, Parts
    from plasticity.runtime.evaluate import Case

FIELDS = {
    "edited": Field(
        "With --run: check on stopping after edits to this glob.",
        also="edit edits after path paths files glob",
        holds="file glob",
    ),
    "run": Field(
        "With --edited: the command that must have run since.",
        many=False,
        also="command",
        holds="command",
    ),
}
WATCHES = {AFTER: (COMMAND, CHANGE), FAILED: (COMMAND,), STOP: (ANY,)}
BY_TOOL = False

EDITED, RAN = "edited", "ran"  # Its notes.


def compile(value: "dict[str, Any]") -> "Parts":
    for name, part, texts in (
        ("command", "run", [value["run"]]),
        ("path", "edited", value["edited"]),
    ):
        yield from ((part, needs, test) for _, needs, test in kind(name).compile(texts))


def judge(part: str, entry: "Entry", case: "Case") -> str:
    if case.moment == STOP:
        verdict = NO_CHANCE
        for note, answerable in case.notes.get(entry[1], ()):
            if note == EDITED and answerable:
                verdict = BROKEN
            elif note == RAN and verdict == BROKEN:
                verdict = KEPT
        return verdict
    if part == "run":  # A run that fails has still been made.
        from plasticity.runtime.checks.command import line_of

        return RAN if line_of(case, runners=True).runs(entry[2]) else NO_CHANCE
    changed = case.action.kind == CHANGE and not case.action.failed
    return EDITED if changed and kind("path").judge(part, entry, case) == BROKEN else NO_CHANCE


def problem(value: "dict[str, Any]") -> str:
    return kind("command").problem([value["run"]])


def describe(value: "dict[str, Any]") -> str:
    return f"on stopping after edits to {either(value['edited'])} without `{value['run']}`"
