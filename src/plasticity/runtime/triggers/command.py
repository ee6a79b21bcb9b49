"""The `command` trigger: whether a command line runs the command that a learning names."""

from plasticity.runtime.action import BEFORE, COMMAND
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, NO_CHANCE
from plasticity.runtime.shell.line import line_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.checks import Parts, Watches
    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.wanted import Wanted

FIELDS = {"command": Field("Fire on this shell command, such as 'git push --force'.")}


def watches(value: object) -> "Watches":
    return {BEFORE: (COMMAND,)}


def compile(value: "Sequence[str]") -> "Parts":
    from plasticity.runtime.shell.wanted import needs_of, wanted

    for one in wanted(value, variants=False, plain=True):
        yield BEFORE, "command", needs_of([one]), [one]


def judge(commands: "Wanted", case: "Case") -> str:
    return BROKEN if line_of(case).find(commands) else NO_CHANCE


def problem(value: "Sequence[str]") -> str:
    from plasticity.runtime.shell import wanted

    return wanted.problem(value)


def describe(value: "Sequence[str]") -> str:
    return f"when the agent runs {either(value)}"
