"""The `finish` trigger: a command must have run since the last edit to some files."""

from plasticity.runtime.action import AFTER, ANY, CHANGE, COMMAND, FAILED, STOP
from plasticity.runtime.checks import Field, either, trigger
from plasticity.runtime.course import SENT_BACK
from plasticity.runtime.evaluate import BROKEN, KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from plasticity.runtime.checks import Parts, Watches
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

EDITED, RAN = "edited", "ran"  # Its notes.


def watches(value: object) -> "Watches":
    return {AFTER: (COMMAND, CHANGE), FAILED: (COMMAND,), STOP: (ANY,)}


def compile(value: "dict[str, Any]") -> "Parts":
    for name, note, texts in (("command", RAN, [value["run"]]), ("path", EDITED, value["edited"])):
        for _, field, needs, test in trigger(name).compile(texts):
            yield AFTER, field, needs, (note, test)
    yield STOP, "notes", [], ("", None)


def judge(test: "tuple[str, Any]", case: "Case") -> str:
    if case.moment == STOP:
        verdict = NO_CHANCE
        for note, answerable in case.noted:
            if note == EDITED and answerable:
                verdict = BROKEN
            elif note == RAN and verdict == BROKEN:
                verdict = KEPT
            elif note == SENT_BACK and answerable:  # Only a new edit brings it up again.
                verdict = NO_CHANCE
        return verdict
    note, wanted = test
    if note == RAN:  # A run that fails has still been made.
        happened = trigger("command").judge(wanted, case) == BROKEN
    else:
        changed = case.action.kind == CHANGE and not case.action.failed
        happened = changed and trigger("path").judge(wanted, case) == BROKEN
    if happened:
        case.note(note)
    return NO_CHANCE


def problem(value: "dict[str, Any]") -> str:
    return trigger("command").problem([value["run"]])


def describe(value: "dict[str, Any]") -> str:
    edited = either(value["edited"])
    return f"on stopping after edits to {edited} without `{value['run']}` (passing or not)"
