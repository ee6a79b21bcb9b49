"""The `command` trigger: whether a command line runs the command that a learning names."""

from plasticity.runtime.action import BEFORE, COMMAND
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, NO_CHANCE
from plasticity.runtime.rules import ADVISED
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

    banned = [line for line in value if not line.startswith(ADVISED)]
    for line in banned:
        program = f" {line.strip().partition(' ')[0]} "
        runners = [f"{other[1:]} ".partition(program)[0] for other in value if other not in banned]
        for one in wanted([line], variants=False, plain=True):
            yield BEFORE, "command", needs_of([one]), ([one], wanted(runners))


def judge(test: "tuple[Wanted, Wanted]", case: "Case") -> str:
    line, (banned, advised) = line_of(case), test
    for run in line.find(banned):
        starters = [link for link in run.chain if link is not run] if advised else []
        if not any(link in line.find(advised) for link in starters):
            return BROKEN
    return NO_CHANCE


def problem(value: "Sequence[str]") -> str:
    from plasticity.runtime.shell import wanted

    return wanted.problem(value)


def describe(value: "Sequence[str]") -> str:
    return f"when the agent runs {either(value)}"
