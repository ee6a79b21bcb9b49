"""What `order` and `finish` share: whether some commands have passed on the files as they are."""

from plasticity.runtime.action import AFTER, CHANGE, COMMAND, DELETE, FAILED
from plasticity.runtime.checks import FLAG, Field, commands, edits
from plasticity.runtime.course import TURN_OVER
from plasticity.runtime.evaluate import CANNOT_TELL, KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from plasticity.runtime.checks import Check, Parts
    from plasticity.runtime.checks.edits import State
    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.line import Run

    Duty = dict[str, Any]  # The check, with what `duty_of` compiles from it.

PASSED_FIELD = Field("Whether the run must pass. It must, unless this is false.", FLAG)
WATCHES = {AFTER: (COMMAND, CHANGE), FAILED: (COMMAND,)}
NOTE = "note"  # The first item of a test that only takes notes.
MISSES = "a run inside a script or a git hook, or what a script does to files that git ignores"

# How a run ended. A note has one of these, and then the place of its command in the duty.
PASSED, FAILING, UNPROVED, HIDDEN, LEFT_RUNNING, UNTOLD = (
    "passed",
    "failed",
    "unproved",
    "hidden",
    "left",
    "untold",
)
_ADVICE = {
    "": "Run {}",
    PASSED: "Run {} again: files have changed since it ran",
    FAILING: "{} failed: make it pass",
    UNPROVED: "Run {} by itself: it was part of a line that failed",
    HIDDEN: "A pipe, `;` or `||` hid whether {} passed: run it by itself",
    LEFT_RUNNING: "Run {} and wait for its result: it was left in the background",
}
_SOMETHING_CHANGED = f"{edits.EDIT} line ? ?"
# The closing words of test runners, builds and linters, for when a pipe hides their status.
_SAYS_PASSED = (
    r"(?im)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|\b0 (?:fail|errors?\b)|^(?:ok|pass)\b|"
    r"\ball (?:\w+ )?passed|\bno (?:issues|errors|problems)\b|\b(?:build|compiled) succe|"
    r"\bexit(?: code| status)?[:= ]+0\b"
)
_SAYS_FAILED = (
    r"(?m)\b[1-9]\d* (?:\w+ )?(?i:fail|error|problem)|\b(?i:fail(?:ed|ures?)?|errors?)[:=] ?[1-9]|"
    r"\bFAIL|\bERROR|^\s*(?i:error|panic|fatal)\b|\w+Error\b|(?i:exit(?: code| status)?)[:= ]+[1-9]"
)
_OUTPUT_END = 4000


def duty_of(check: "Check", follows_edits: bool) -> "Duty":
    from plasticity.runtime.shell.wanted import wanted

    return {
        **check,
        "wanted": [wanted([command], loose=True) for command in check.get("run", ())],
        "starts": wanted(check["after"], loose=True) if "after" in check else None,
        "files": edits.scope(check) if follows_edits else None,
    }


def parts(duty: "Duty") -> "Parts":
    from plasticity.runtime.shell.wanted import needs_of

    for wanted in filter(None, [*duty["wanted"], duty["starts"]]):
        yield AFTER, "command", needs_of(wanted), (NOTE, duty)
    if duty["files"]:
        yield from edits.parts(duty.get("edited", ()), (NOTE, {"files": duty["files"]}))


def note(duty: "Duty", case: "Case") -> str:
    action = case.action
    if action.kind == CHANGE:
        # Git cannot be asked about the past, and a folder that is removed is mostly one it ignores.
        cleared = case.facts.is_past and action.effect == DELETE
        if cleared and "." not in action.path.rpartition("/")[2][1:]:
            return NO_CHANCE
        if not action.failed and edits.counts(duty["files"], action.path, case):
            case.note(edits.event(case))
        return NO_CHANCE
    from plasticity.runtime.shell.line import line_of

    line = line_of(case)
    events = [
        (run.position, f"{_ending(run, case) if duty.get('passed', True) else PASSED} {place}")
        for place, wanted in enumerate(duty["wanted"])
        for run in line.find(wanted)
    ]
    # All of the line's changes are already noted, as if they came before its runs.
    changes = [at for at in written(duty, case) if at > min(events)[0]] if events else []
    if duty["starts"] and not (action.failed and len(line.runs) == 1):
        changes += [run.position for run in line.find(duty["starts"])]
    events += [(at, _SOMETHING_CHANGED) for at in changes if at not in dict(events)]
    if events:
        case.note(",".join([words for _, words in sorted(events)]))
    return NO_CHANCE


def written(duty: "Duty", case: "Case") -> "list[int]":
    """The positions in the command line at which it plainly writes a file that counts."""
    if not duty["files"]:
        return []
    from plasticity.runtime.shell.files import touches
    from plasticity.runtime.shell.line import line_of

    return [
        touch.run.position
        for touch in touches(line_of(case))
        if touch.verb in ("edit", "write")
        and not touch.path.endswith((".log", ".out"))
        and edits.counts(duty["files"], case.absolute(touch.path, case.action.cwd), case)
    ]


def _ending(run: "Run", case: "Case") -> str:
    from plasticity.runtime.shell.line import line_of

    action = case.action
    if action.background:
        return UNTOLD if case.facts.is_past else LEFT_RUNNING
    if not run.hidden and not action.failed:
        return UNTOLD if action.failed is None else PASSED
    if not run.hidden and run in line_of(case).runs[-1].chain:
        return FAILING
    if end := action.output[-_OUTPUT_END:].strip():
        from plasticity.runtime.regex import search

        if search(_SAYS_PASSED, end) and not search(_SAYS_FAILED, end):
            return PASSED
    return UNTOLD if case.facts.is_past else HIDDEN if run.hidden else UNPROVED


class Standing:
    """What a check's notes come to."""

    def __init__(self, case: "Case") -> None:
        files, own = edits.Edits(), False
        at_start: State = frozenset()
        self._endings: dict[tuple[int, State], str] = {}
        self._ran: set[int] = set()
        for text, answerable in case.noted:
            for words in map(str.split, text.split(",")):
                if words[0] == TURN_OVER:
                    at_start, own = files.state, False
                elif words[0] in (edits.EDIT, edits.RESTORE):
                    files.take(words)
                    own |= answerable
                elif len(words) == 2:
                    self._ran.add(place := int(words[1]))
                    key = place, files.state
                    if words[0] == FAILING or self._endings.get(key) != PASSED:
                        self._endings[key] = words[0]
        self.state = files.state
        self.changed_this_turn = own and self.state != at_start

    def ending(self, place: int) -> str:
        """How this command of the duty ended on the files as they are, if it ran on them."""
        return self._endings.get((place, self.state), "")

    def advice(self, place: int, command: str, stale: bool = False) -> str:
        ending = "" if stale else self.ending(place)
        text = _ADVICE[ending or (PASSED if place in self._ran else "")].format(named(command))
        return text[0].upper() + text[1:]


def named(command: str) -> str:
    is_family = command[0] == "@" and " " not in command and "/" not in command
    return f"the project's {command[1:]} command" if is_family else f"`{command}`"


def verdict(advice: "Sequence[str]", untold: bool, place: str, case: "Case") -> str:
    if advice:
        return case.broken(place, ". ".join(advice))
    return CANNOT_TELL if untold else KEPT


def problem(check: "Check", *fields: str) -> str:
    from plasticity.runtime.shell.wanted import problem

    return problem([command for field in fields for command in check.get(field, ())])


def described(check: "Check") -> str:
    verb = "passed" if check.get("passed", True) else "run"
    return f"{commands(check['run'], ' and ')} {'have' if check['run'][1:] else 'has'} {verb}"
