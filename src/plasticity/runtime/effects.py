"""Which changes to files a command answers for."""

from plasticity.runtime.action import AFTER, CHANGE, DELETE, EDIT, Action
from plasticity.runtime.evaluate import Case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.shell.line import Run

# These put other people's work into the files, or earlier work back.
_BRINGING = "am checkout cherry-pick merge pull rebase reset restore revert stash switch"
_NEW_BRANCH = {"-b", "-B", "-c", "-C", "--create"}
_EFFECTS = {"edit": EDIT, "write": "", "delete": DELETE}


def changes_by(command: Action, found: "Sequence[Action] | None") -> "Sequence[Action]":
    """`found` is what differs since the command began. If that is unknown, its line is read."""
    if found is not None and "git" not in command.text and "gh " not in command.text:
        return found
    from plasticity.runtime.shell.files import may_change, touches

    if found is None and not may_change(command.text):
        return []
    from plasticity.runtime.shell.line import line_of

    case = Case(AFTER, command, {})
    line = line_of(case)
    named = {
        case.absolute(touch.path, command.cwd): _EFFECTS[touch.verb]
        for touch in touches(line)
        if touch.verb in _EFFECTS and not _brings(touch.run)
    }
    if found is None:
        return [_change(command, path, effect) for path, effect in named.items()]
    if any(map(_brings, line.runs)):
        for change in found:
            change.undoes |= case.absolute(change.path) not in named
    return found


def _brings(run: "Run") -> bool:
    if run.name == "gh":
        return run.operands[:2] == ["pr", "checkout"]
    moves = run.name == "git" and run.operands[:1] and run.operands[0] in _BRINGING.split()
    return bool(moves) and not _NEW_BRANCH & {*run.words[2:]}


def _change(command: Action, path: str, effect: str) -> Action:
    change = Action(CHANGE, command.folder)
    change.path, change.effect, change.by, change.failed = path, effect, command, False
    return change
