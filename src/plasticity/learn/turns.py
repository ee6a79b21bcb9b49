"""Gives each of the owner's turns, with what the agent did around it, to the detectors."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from plasticity.domain.candidate import Candidate
from plasticity.domain.confidence import TENTATIVE
from plasticity.domain.events import EDIT_TOOLS, Call, Event, Reply, Turn
from plasticity.learn import corrections, habits
from plasticity.learn.drafts import Place

_ANSWER_WITHIN = 3  # Events. A later reply is about the work, and not about what was said.


def corrections_among(
    events: Sequence[Event], turns: Sequence[Turn], place: Place
) -> Iterator[tuple[str, Candidate]]:
    """Each with the uuid of its turn. `turns` are those among `events` to learn from."""
    wanted = {turn.uuid for turn in turns}
    previous: Event | None = None
    edited = ""
    for after, event in enumerate(events if wanted else (), 1):
        if isinstance(event, Turn) and event.uuid in wanted:
            answer = _answer(events[after : after + _ANSWER_WITHIN])
            if found := corrections.detect(event, previous, place, edited, answer):
                yield event.uuid, found
        elif not event.agent and isinstance(event, (Call, Reply)):
            previous = event
            if isinstance(event, Call) and event.tool in EDIT_TOOLS:
                edited = event.path


def with_habits(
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
            yield from habits.detect(turn, place, seen_before)


def _answer(following: Sequence[Event]) -> str:
    spoken = next((each for each in following if isinstance(each, (Reply, Turn))), None)
    return spoken.text if isinstance(spoken, Reply) and not spoken.agent else ""
