"""Where a trial stands, from its arms as they were assigned."""

from collections import deque
from itertools import takewhile

from msgspec.structs import replace

from plasticity.domain.learning import Approved
from plasticity.features.impact import sequential
from plasticity.features.impact.outcomes import Outcomes
from plasticity.features.impact.sequential import Count
from plasticity.features.impact.trial import Arm, Trial, subject_of
from plasticity.features.impact.trial_table import Trials
from plasticity.hosts.running import unsettled
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import held_back
from plasticity.store.sessions import Session
from plasticity.store.store import Store

_PRIOR_SESSIONS = 1  # With more, a trial that goes against hope is forecast far too long.


def latest(trials: list[Trial], approved: Approved) -> Trial | None:
    """The running trial of these very words, else the last with an answer, else the last."""
    subject = subject_of(approved.learning)
    own = [t for t in trials if t.learning == approved.learning.id and t.subject == subject]
    own.sort(key=lambda each: (is_running(each, approved), each.verdict != "too-early"))
    return own[-1] if own else None


def is_running(trial: Trial, approved: Approved) -> bool:
    return not trial.ended and trial.seed == approved.trial


def standing(store: Store, trial: Trial, outcomes: Outcomes) -> Trial:
    """The trial with its counts and verdict so far.

    Up to a learning's first firing the arms are treated alike, so comparing only the sessions in
    which it fired, or would have, selects nothing. They count in that order, and none overtakes
    one that is still running: sessions that go wrong run longer, and would otherwise lag.
    """
    fired = Trials(store.db).first_firings(trial.learning)
    entered = sorted(
        (at, each.started, each.number, each)
        for each in outcomes.eligible
        if (at := fired.get(safe_name(each.id), -1)) >= trial.started
    )
    sessions = [row[-1] for row in entered]
    running = unsettled(store, sessions)
    sessions = list(takewhile(lambda each: each.number not in running, sessions))
    results = ((held_back(trial.seed, s.id), s.number in outcomes.failed) for s in sessions)
    verdict = trial.verdict
    for count, look in deque(enumerate(sequential.looks(results), 1), maxlen=1):
        sessions, verdict = sessions[:count], look.verdict
    assigned = {*sessions, *(s for s in outcomes.eligible if s.started >= trial.started)}

    def arm(held: bool) -> Arm:
        def within(session: Session) -> bool:
            return held_back(trial.seed, session.id) == held

        numbers = {each.number for each in filter(within, sessions)}
        failed = numbers & outcomes.failed
        attempted = failed | (numbers & outcomes.stopped)
        return Arm(sum(map(within, assigned)), len(numbers), len(failed), len(attempted))

    return replace(trial, verdict=verdict, given=arm(False), held=arm(True))


def counts(trial: Trial) -> tuple[Count, Count]:
    """The given arm's, then the held arm's."""
    given, held = trial.given, trial.held
    return Count(given.sessions, given.failures), Count(held.sessions, held.failures)


def hoped_for(outcomes: Outcomes) -> tuple[float, float]:
    """The rates with and without the learning, if it prevents three quarters of its outcome."""
    earlier = outcomes.before + outcomes.causes
    seen = [outcomes.failures(part) / len(part) for part in (earlier, outcomes.after) if part]
    without = max(seen, default=0) or 0.25
    return without / 4, without


def sessions_needed(trial: Trial, outcomes: Outcomes) -> int:
    """A forecast from the rates so far, which at first lean on the hoped-for ones."""
    arms = counts(trial)
    given_rate, held_rate = (
        (arm.failures + _PRIOR_SESSIONS * prior) / (arm.sessions + _PRIOR_SESSIONS)
        for arm, prior in zip(arms, hoped_for(outcomes), strict=True)
    )
    return sequential.sessions_needed(*arms, given_rate, held_rate)
