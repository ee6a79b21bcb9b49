"""Takes a session's actions past the checks in order, and keeps what they note on the way.

The hook, a check's examples and the replay of a transcript all go through `Course`. They differ
only in where the notes are kept, and in what they know of the files.
"""

from plasticity.runtime.action import AFTER, BEFORE, COMMAND, PROMPTED, STOP
from plasticity.runtime.evaluate import BROKEN, MARK, VERDICTS, Verdicts, evaluate
from plasticity.runtime.rules import MAIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from plasticity.runtime.action import Action
    from plasticity.runtime.facts import Facts
    from plasticity.runtime.snapshot import Snapshot

    Note = tuple[str, int, str]  # The agent, the rule's number or EVERY_RULE, and a word.

EVERY_RULE = -1
# What a check finds among its own notes, though it did not write them.
NEW_PROMPT = f"{MARK}prompt"  # The owner said something.
TURN_OVER = f"{MARK}over"  # The main thread stopped, and was not sent back.
SENT_BACK = f"{MARK}sent"  # This rule sent an agent back.

# Whatever their arguments, these change no file unless the line redirects or substitutes.
_READERS = "cat cd diff du echo egrep file grep head jq ls nl pwd rg stat tail true wc which"
_GIT_READERS = "add blame branch commit diff fetch grep log ls-files push rev-parse show status"


class Notebook:
    """The notes of one session, in memory."""

    def __init__(self) -> None:
        self._notes: list[Note] = []

    def add(self, notes: "list[Note]") -> None:
        self._notes += notes

    def all(self) -> "Sequence[Note]":
        return self._notes


class Course:
    """`agent` is the id of the subagent that acts, or `MAIN`. Verdicts hold no notes."""

    def __init__(
        self,
        index: "Snapshot | dict[str, Any]",
        facts: "Callable[[], Facts] | None" = None,
        notebook: "Notebook | None" = None,
    ) -> None:
        self._index, self._facts, self._notebook = index, facts, notebook or Notebook()
        self._notes = _NotesByRule(self._notebook)

    def prompt(self, action: "Action") -> Verdicts:
        """Only for what the owner said."""
        if self._index.get(f"call:{PROMPTED}"):
            self._notebook.add([(MAIN, EVERY_RULE, NEW_PROMPT)])
        return self.judge(PROMPTED, action)

    def before(self, action: "Action", agent: str = MAIN) -> Verdicts:
        return self.judge(BEFORE, action, agent)

    def after(
        self, action: "Action", changes: "Sequence[Action] | None" = None, agent: str = MAIN
    ) -> Verdicts:
        """`changes` are what a command did to the files. If that is unknown, its line is read.

        They are noted before the command is, so a formatter's changes do not undo its own run.
        Then they are judged as an edit is before it is made, which `Verdicts.late` tells.
        """
        made: Sequence[Action] = ()
        if changes != [] and self._index.get("changes") and may_write(action):
            from plasticity.runtime.effects import changes_by

            made = changes_by(action, changes)
        for change in made:
            self.judge(AFTER, change, agent)
        found = self.judge(AFTER, action, agent)
        for change in made if changes else ():  # What the line shows was judged before the call.
            if not change.undoes:
                found.add_late(self.judge(BEFORE, change, agent))
        return found

    def stop(self, action: "Action", agent: str = MAIN) -> Verdicts:
        """A stop after which the agent does not go on, whatever the verdicts are."""
        found = self.judge(STOP, action, agent)
        self.sent_back(found.get(BROKEN, ()), agent)
        if agent == MAIN:
            self.end_turn()
        return found

    def sent_back(self, numbers: "Sequence[int]", agent: str = MAIN) -> None:
        self._notebook.add([(agent, number, SENT_BACK) for number in numbers])

    def end_turn(self) -> None:
        self._notebook.add([(MAIN, EVERY_RULE, TURN_OVER)])

    def judge(self, moment: str, action: "Action", agent: str = MAIN) -> Verdicts:
        self._notes.agent = agent
        found = evaluate(self._index, moment, action, self._notes, self._facts)
        if words := found and [word for word in found if word not in VERDICTS]:
            self._notebook.add([(agent, n, word) for word in words for n in found.pop(word)])
        return found


class _NotesByRule:
    """The notebook as `evaluate` wants it. It is opened only when a check asks."""

    agent = MAIN

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._places: dict[int, list[int]] = {}  # By rule, where its notes are in the notebook.
        self._sorted = 0

    def get(self, number: int) -> "list[tuple[str, bool]]":
        notes = self._notebook.all()
        for place in range(self._sorted, len(notes)):
            self._places.setdefault(notes[place][1], []).append(place)
        self._sorted = len(notes)
        if number not in self._places:
            return []
        places = sorted(self._places[number] + self._places.get(EVERY_RULE, []))
        # The main thread answers for its subagents too.
        return [(notes[place][2], self.agent in (MAIN, notes[place][0])) for place in places]


def may_write(action: "Action") -> bool:
    """Whether it is a command that could change a file. It parses nothing, and errs towards yes."""
    if action.kind != COMMAND:
        return False
    line = action.text.replace("2>&1", "").replace("2>/dev/null", "")
    if len(line) > 2000 or ">" in line or "(" in line or "`" in line:
        return True
    for separator in "|&;":
        line = line.replace(separator, "\n")
    for words in map(str.split, line.split("\n")):
        if words[:1] == ["git"] and words[1:]:
            if words[1] not in _GIT_READERS.split():
                return True
        elif words and words[0] not in _READERS.split():
            return True
    return False
