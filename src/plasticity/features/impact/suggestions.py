"""The learnings whose outcome is frequent enough for a trial to finish."""

import math
import shlex

from msgspec import Struct

from plasticity.domain.describe import count
from plasticity.features.impact import sequential, trials
from plasticity.features.impact.outcomes import History, Outcomes
from plasticity.features.impact.sequential import Count
from plasticity.features.impact.trial import Trials, exemption, is_measurable
from plasticity.store import DAY, Store

WEEKS_LIMIT = 12
_PACE_WEEKS = 4
_FEWEST_FAILURES = 3
_SHOWN = 3


class Suggestion(Struct, frozen=True):
    id: str
    sentence: str
    command: str
    sessions: int
    weeks: int


def forecast(outcomes: Outcomes, now: int) -> tuple[int, int] | None:
    """The sessions and weeks that a trial of a good learning would take, if that can be told."""
    seen = outcomes.before + outcomes.causes + outcomes.after
    lately = [
        session for session in outcomes.eligible if session.ended > now - _PACE_WEEKS * 7 * DAY
    ]
    if outcomes.failures(seen) < _FEWEST_FAILURES or not lately:
        return None
    sessions = sequential.sessions_needed(Count(), Count(), *trials.hoped_for(outcomes))
    return sessions, math.ceil(sessions * _PACE_WEEKS / len(lately))


def suggested_trials(store: Store) -> list[Suggestion]:
    """Quickest first."""
    known = Trials(store.db).all()
    untried = [
        approved
        for approved in store.in_force()
        if is_measurable(approved.learning)
        and not exemption(approved.learning)
        and not trials.latest(known, approved)
    ]
    if not untried:
        return []
    history, found = History(store), []
    for approved in untried:
        name, outcomes = approved.learning.id, history.of(approved)
        never_fires = len(outcomes.after) >= 20 and not outcomes.reached
        expected = None if never_fires else forecast(outcomes, store.now())
        if expected and expected[1] <= WEEKS_LIMIT:
            sentence = (
                f"A trial could tell whether {name} helps in about {expected[0]} sessions, "
                f"or {count(expected[1], 'week')} at your pace."
            )
            command = f"plasticity trial start {shlex.quote(name)}"
            found.append(Suggestion(name, sentence, command, *expected))
    return sorted(found, key=lambda suggestion: (suggestion.weeks, suggestion.sessions))[:_SHOWN]
