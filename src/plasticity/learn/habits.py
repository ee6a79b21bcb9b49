"""Finds what the owner types in session after session: requests, and a tool's arguments."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile

from plasticity.domain import slug
from plasticity.domain.candidate import Candidate, Kind
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.learning import Prevents, Trigger
from plasticity.learn import practices, refrains, sentences, standing, voice
from plasticity.learn.drafts import TEXT_LIMIT, Asked, Place, draft, key_for
from plasticity.runtime.action import CALL
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.words import split, terms
from plasticity.safety import untrusted
from plasticity.text import topics
from plasticity.text.screened import Screened

SESSIONS_NEEDED = 3
_LOOKAHEAD = 60  # Events after a turn in which the agent acts on it.
_FEWEST_TERMS = 4  # A shorter request is as quick to type as a command.
_OCCASION = Screened(r"\b(?:before|after|when|whenever|once) (?:you|\w+ing)\b", re.I)
# Requests made only of these words steer the conversation, and are no habit.
_STEERING = frozenset(
    terms(
        "continue proceed ahead keep going next try retry look good great perfect fine sound thank "
        "implement plan fix work start step left right correct sure lgtm think change commit push"
    )
)
_NAME = re.compile(r"[A-Za-z][\w -]{2,30}")


Sighted = tuple[Turn, Candidate | Asked]


def detect(events: Sequence[Event], turns: Sequence[Turn], place: Place) -> Iterator[Sighted]:
    """The habits in `turns`, as far as they can be told without the database."""
    wanted = {turn.uuid for turn in turns}
    for after, turn in enumerate(events if wanted else (), 1):
        if isinstance(turn, Turn) and turn.uuid in wanted:
            following = events[after : after + _LOOKAHEAD]
            found: list[Candidate | Asked] = [
                *practices.detect(following, turn, place),
                *refrains.detect(turn, place),
                *_arguments(following, turn, place),
                *_requests(turn, place),
            ]
            if found and not voice.is_refused(turn.text):
                yield from ((turn, habit) for habit in found)


def candidate(sighted: Sighted, place: Place, knows: Callable[[str], bool]) -> Candidate:
    """`knows` says whether a candidate's key has been seen before."""
    turn, habit = sighted
    if isinstance(habit, Candidate):
        return habit
    # Most requests never come again, so the first sighting keeps a hash and no words.
    learning, quote = None, ""
    if habit.text and knows(habit.key):
        prevents, quote = Prevents(correction=untrusted.depersonalize(habit.order)), habit.quote
        name, when = slug(prevents.correction), Trigger(always=True)
        learning = draft(habit.text, when, id=name, scope=habit.scope, prevents=prevents)
    return Candidate(
        key=habit.key,
        kind=habit.kind,
        draft=learning,
        evidence=(place.evidence(turn, quote),),
        strength=habit.strength,
        needs=SESSIONS_NEEDED,
    )


def _requests(turn: Turn, place: Place) -> Iterator[Asked]:
    """A step that names its occasion is a habit. Any other whole request is a workflow."""
    if len(turn.text) >= TEXT_LIMIT:
        return
    said = sentences.split(turn.text)
    steps = [part for part in said if _OCCASION.search(part)]
    for sentence in steps:
        text = sentences.as_directive(sentence)
        if standing.form_of(sentence, text) != "remark" and not standing.needs_go_ahead(text):
            yield _request("habit", text, turn, place)
    text = " ".join(map(sentences.as_directive, said))
    if not steps and "?" not in text and standing.is_order(text):
        meaning = set(terms(text))
        if len(meaning) >= _FEWEST_TERMS and not meaning <= _STEERING:
            yield _request("workflow", text, turn, place)


def _request(kind: Kind, text: str, turn: Turn, place: Place) -> Asked:
    scope = GLOBAL if topics.holds_everywhere(text) else place.project
    # Without the final `e`, as in the keys that are stored.
    stems = {term.removesuffix("e") if len(term) > 3 else term for term in terms(text)}
    return Asked(key_for(kind, scope, *sorted(stems)), kind, scope, text, text, turn.text)


def _arguments(following: Sequence[Event], turn: Turn, place: Place) -> Iterator[Candidate]:
    """The owner names an argument and its value, and the agent hands just that to a tool."""
    answer = takewhile(lambda event: not isinstance(event, Turn), following)
    calls = (e for e in answer if isinstance(e, Call) and e.kind == CALL and "__" in e.tool)
    for call in islice(calls, 6):
        said = f" {' '.join(split(turn.text[:600]))} "
        for name, value in call.input.items():
            if not isinstance(value, str) or not _NAME.fullmatch(value) or not name.isalpha():
                continue
            if f" {' '.join(split(f'{name} {value}'))} " not in said:
                continue
            *_, server, action = call.tool.split("__")
            text = f"In {server}'s `{action}`, set `{name}` to `{value}` unless I name another."
            yield Candidate(
                key=key_for("habit", place.project, call.tool, name, value.casefold()),
                kind="habit",
                draft=draft(
                    text,
                    Trigger(always=True),
                    id=slug(f"{action} {name} {value}"),
                    domain="tooling",
                    scope=place.project,
                ),
                evidence=(place.evidence(turn, turn.text),),
                needs=SESSIONS_NEEDED,
            )
