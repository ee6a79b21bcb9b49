"""The `error` trigger: a known error in a call's result, even where a pipe hid the failure."""

from plasticity.runtime.action import AFTER, ANY, COMMAND, FAILED
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, CANNOT_TELL, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.checks import Parts, Watches
    from plasticity.runtime.evaluate import Case

FIELDS = {"error": Field("Fire after a call fails with this text.")}


def watches(value: object) -> "Watches":
    return {FAILED: (ANY,), AFTER: (COMMAND,)}


def compile(value: "Sequence[str]") -> "Parts":
    return ((AFTER, "output", [(error.casefold(),)], error.casefold()) for error in value)


def judge(error: str, case: "Case") -> str:
    action = case.action
    if action.failed:
        return BROKEN
    from plasticity.runtime.failure import shows_failure

    if shows_failure(action.command, action.output, error):
        return BROKEN
    return CANNOT_TELL if action.failed is None else NO_CHANCE


def problem(value: "Sequence[str]") -> str:
    return ""  # Any text can be an error's.


def describe(value: "Sequence[str]") -> str:
    return f"after an error that says {either(value)}"
