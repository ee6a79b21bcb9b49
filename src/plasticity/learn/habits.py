"""Finds requests that the owner makes in session after session."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from plasticity.domain.candidate import Candidate
from plasticity.domain.confidence import TENTATIVE
from plasticity.domain.events import Turn
from plasticity.domain.ids import slug
from plasticity.domain.learning import Prevents, Trigger
from plasticity.learn import sentences
from plasticity.learn.drafts import Place, draft, key_for
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.words import terms
from plasticity.safety.untrusted import depersonalize
from plasticity.text import topics

SESSIONS_NEEDED = 3
_TURN_LIMIT = 400
_NO_REQUEST = re.compile(
    r"(?:i|it|its|we|you|the|an?|this|that|there|these|my|"
    r"what|why|how|where|is|are|do|does|did)\b|\W|\d",
    re.I,
)
# Requests made only of these words steer the conversation, and are no habit.
_STEERING = frozenset(
    terms(
        "continue proceed ahead keep going next try retry look good great perfect fine sound thank "
        "implement plan fix work start step left right correct sure lgtm think change commit push"
    )
)


def with_corrections(
    turns: Sequence[Turn],
    corrected: Mapping[str, Candidate],
    place: Place,
    seen_before: Callable[[str], bool],
) -> Iterator[Candidate]:
    """Each turn's correction and, unless that is a clear one, its habits."""
    for turn in turns:
        if found := corrected.get(turn.uuid):
            yield found
        if not found or found.strength <= TENTATIVE:
            yield from detect(turn, place, seen_before)


def detect(turn: Turn, place: Place, seen_before: Callable[[str], bool]) -> Iterator[Candidate]:
    if len(turn.text) > _TURN_LIMIT:
        return
    for sentence in sentences.split(turn.text):
        text = sentences.as_directive(sentence)
        if text.endswith("?") or _NO_REQUEST.match(text):
            continue
        meaning = set(terms(text))
        if not 2 <= len(meaning) <= 10 or meaning <= _STEERING:
            continue
        scope = GLOBAL if topics.holds_everywhere(text) else place.project
        key = key_for("habit", scope, *sorted(meaning))
        # Most requests never come again, so the first sighting keeps a hash and no words.
        learning, quote = None, ""
        if seen_before(key):
            prevents, quote = Prevents(correction=depersonalize(text)), sentence
            advice = f"Without waiting to be asked, when it applies: {text}"
            named = {"id": slug(depersonalize(text)), "domain": topics.domain_of(text)}
            learning = draft(advice, Trigger(always=True), scope=scope, prevents=prevents, **named)
        evidence = (place.evidence(turn, quote),)
        yield Candidate(
            key=key, kind="habit", draft=learning, evidence=evidence, needs=SESSIONS_NEEDED
        )
