"""Which changes to files a command answers for."""

from plasticity.runtime.action import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from plasticity.runtime.facts import Facts


def changes_by(
    command: Action, found: "Sequence[Action] | None", facts: "Callable[[], Facts] | None"
) -> "Sequence[Action]":
    for change in found or ():
        change.by = command
    return found or ()
