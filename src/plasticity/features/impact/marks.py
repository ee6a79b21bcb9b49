"""Marks: the errors, commands and corrections by which a learning's effect is counted.

`Finder` looks for them in a transcript, and `Sightings` keeps where each was seen.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from plasticity.domain.events import Call, Turn
from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.proposal import Proposal
from plasticity.runtime import checks, ledger
from plasticity.runtime.action import BEFORE
from plasticity.runtime.evaluate import BROKEN, evaluate
from plasticity.runtime.failure import shows_failure
from plasticity.store.database import MetaKey, Table
from plasticity.text.likeness import Meaning

Kind = Literal["error", "command", "pattern", "correction"]
_WATCH_LIST = MetaKey("marks", "")
_SAID_AGAIN = 0.6
_TURN_REACH = 20_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Mark(NamedTuple):
    """One thing to look for, in one project or in all."""

    kind: Kind
    text: str
    scope: str


class Watch(NamedTuple):
    number: int
    since: int | None
    """Where the search of earlier sessions began. None until it is done."""


class Sighting(NamedTuple):
    mark: int
    key: int
    session: int
    agent: str
    agent_type: str
    at: float
    answered: float


class Sightings(Table):
    def watches(self) -> dict[Mark, Watch]:
        rows = self.db.execute("SELECT kind, text, scope, number, since FROM impact_marks")
        return {Mark(*row[:3]): Watch(*row[3:]) for row in rows}

    def watch_only(self, marks: Collection[Mark]) -> None:
        with self.db.transaction():
            unused = [(w.number,) for mark, w in self.watches().items() if mark not in marks]
            self.db.executemany("DELETE FROM impact_marks WHERE number = ?", unused)
            self.db.executemany(
                "INSERT OR IGNORE INTO impact_marks VALUES (NULL, ?, ?, ?, NULL)", marks
            )
            numbered = [(watch.number, mark) for mark, watch in self.watches().items()]
            self.db.set(_WATCH_LIST, msgspec.json.encode(numbered).decode())

    def watch_list(self) -> str:
        """The numbered marks as JSON: one cheap read, as the sweep asks with each batch."""
        return self.db.get(_WATCH_LIST) or "[]"

    def searched(self, mark: int, since: int, but_not: Iterable[int]) -> None:
        self.db.execute("UPDATE impact_marks SET since = ? WHERE number = ?", (since, mark))
        rows = [(mark, session) for session in but_not]
        self.db.executemany("INSERT OR IGNORE INTO unsearched VALUES (?, ?)", rows)

    def unsearched(self, mark: int) -> set[int]:
        rows = self.db.execute("SELECT session FROM unsearched WHERE mark = ?", (mark,))
        return {session for (session,) in rows}

    def add(self, rows: Iterable[Sighting]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def of(self, mark: int) -> list[Sighting]:
        rows = self.db.execute("SELECT * FROM sightings WHERE mark = ?", (mark,))
        return [Sighting(*row) for row in rows]

    def signatures(self) -> Iterator[tuple[int, str, int]]:
        """(session, error signature, times), which outlive the transcripts."""
        query = "SELECT session, signature, sum(errors) FROM error_rollups GROUP BY 1, 2"
        return self.db.execute(query)

    def subagent_types(self) -> dict[int, list[str]]:
        """By session, each kind of subagent that has made a call."""
        query = """SELECT session, json_group_array(DISTINCT lower(agent_type)) FROM rollups
                   WHERE agent_type != '' GROUP BY session"""
        return {session: msgspec.json.decode(types) for session, types in self.db.execute(query)}

    def held_from(self, learning: str) -> set[str]:
        """The ledgers of the sessions from which any trial has kept it."""
        query = "SELECT session FROM firings WHERE learning = ? AND outcome = ?"
        return {name for (name,) in self.db.execute(query, (learning, ledger.HELD))}

    def evidence_sessions(self, candidates: Collection[str], until: int) -> set[str]:
        rows = self.db.execute(
            """SELECT session FROM evidence
               WHERE candidate IN (SELECT value FROM json_each(?)) AND at <= ?""",
            (msgspec.json.encode(list(candidates)).decode(), until),
        )
        return {name for (name,) in rows}

    def applied_proposals(self) -> list[Proposal]:
        rows = self.db.execute("SELECT body FROM proposals WHERE status = 'applied'")
        return [msgspec.json.decode(body, type=Proposal) for (body,) in rows]


def outcome_marks(learning: Learning) -> list[Mark]:
    prevents, scope = learning.prevents, learning.scope
    kinds: tuple[Kind, ...] = ("error", "command", "correction")
    return [Mark(kind, text, scope) for kind in kinds if (text := getattr(prevents, kind))]


def is_measurable(learning: Learning) -> bool:
    return bool(outcome_marks(learning))


def opening_marks(learning: Learning) -> list[Mark]:
    """For a learning that only ever arrives with a call's result, the calls that bring it.

    It cannot prevent such a call, so only what follows one counts.
    """
    when, scope = learning.when, learning.scope
    early = when.always or when.keywords or when.phrase or when.finish or when.check or when.about
    # A glob depends on the session's folder. Counting everything is still fair, only noisier.
    if early or when.path or (when.on_tools and learning.action != "remind"):
        return []
    return [
        *(Mark("error", text, scope) for text in when.error),
        *(Mark("command", text, scope) for text in when.command),
        *(Mark("pattern", text, scope) for text in when.pattern),
    ]


class Finder:
    """Finds numbered marks in events."""

    def __init__(self, marks: Iterable[tuple[int, Mark]]) -> None:
        self._errors: list[tuple[int, list[str]]] = []
        self._triggers: list[tuple[int, Trigger]] = []
        self._corrections: list[tuple[int, str, Meaning]] = []
        for number, (kind, text, _) in marks:
            if kind == "error":  # A signature has `…` where a path or number was.
                self._errors.append((number, [_plain(part) for part in text.split("…")]))
            elif kind in ("command", "pattern"):
                self._triggers.append((number, msgspec.convert({kind: [text]}, Trigger)))
            else:
                self._corrections.append((number, _plain(text), Meaning(text)))
        rules = [Learning(id="", text="", when=when).rule() for _, when in self._triggers]
        self._index = checks.index(rules)
        self._longest_parts = [max(parts, key=len) for _, parts in self._errors]

    def in_call(self, call: Call) -> Iterator[int]:
        """A command counts even if the owner refused it: the agent still made the mistake."""
        if call.is_error and not call.rejected:
            yield from self.in_error(call.output)
        elif self._errors and not call.is_error and (line := call.command):
            yield from self._behind_a_pipe(line, call.output)
        for action in call.actions() if self._index else ():
            for position in evaluate(self._index, BEFORE, action).get(BROKEN, ()):
                yield self._triggers[position][0]

    def in_error(self, text: str) -> list[int]:
        text = _plain(text) if self._errors else ""
        return [number for number, parts in self._errors if _holds(text, parts)]

    def in_turn(self, turn: Turn) -> Iterator[int]:
        if not self._corrections:
            return
        text = turn.text[:_TURN_REACH]
        plain, sentences = _plain(text), [Meaning(part) for part in _SENTENCE_END.split(text)]
        for number, words, meaning in self._corrections:
            if words in plain or any(_repeats(meaning, said) for said in sentences):
                yield number

    def _behind_a_pipe(self, line: str, output: str) -> Iterator[int]:
        folded = output.casefold()
        for (number, parts), words in zip(self._errors, self._longest_parts, strict=True):
            if words in folded and shows_failure(line, output, words) and _holds(folded, parts):
                yield number


def _plain(text: str) -> str:
    return " ".join(_COLOUR.sub("", text).casefold().split())


def _holds(text: str, parts: list[str]) -> bool:
    position = 0
    for part in parts:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True


def _repeats(correction: Meaning, said: Meaning) -> bool:
    return correction.within(said) >= _SAID_AGAIN and not correction.opposes(said)
