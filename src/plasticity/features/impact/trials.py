"""A trial holds one learning back from a random half of the sessions in which it would fire.

This suggests, starts and ends trials, and works out where a running one stands.
"""

import math
import secrets
import shlex
from collections import deque
from collections.abc import Callable
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError, confidence, sha256
from plasticity.domain.describe import count
from plasticity.domain.learning import Approved, Learning, Record
from plasticity.features.impact import sequential
from plasticity.features.impact.marks import is_measurable
from plasticity.features.impact.outcomes import History, Outcomes
from plasticity.features.impact.sequential import Count, Verdict
from plasticity.hosts.transcripts import unsettled
from plasticity.learn.protection import protects
from plasticity.review.apply import writing
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import held_back
from plasticity.store import DAY, Store
from plasticity.store.database import Table
from plasticity.store.sessions import Session
from plasticity.text import topics

_CONFIDENCE_AFTER: dict[str, Callable[[float], float]] = {
    "helps": lambda _: confidence.NEAR_CERTAIN,
    "harms": lambda _: confidence.TENTATIVE,
    "no-effect": lambda before: confidence.clamp(before - 0.2),
}
_PRIOR_SESSIONS = 1  # With more, a trial that goes against hope is forecast far too long.
WEEKS_LIMIT = 12
_PACE_WEEKS = 4
_FEWEST_FAILURES = 3
_SHOWN = 3


class Arm(msgspec.Struct, frozen=True):
    assigned: int = 0
    """Eligible sessions, whether or not the trigger came up."""
    sessions: int = 0
    """Those in which the learning fired, or would have. The test compares these."""
    failures: int = 0
    """Of those, the sessions with the outcome."""
    attempts: int = 0
    """Of those, the sessions with the outcome or with a call that the guard stopped."""


class Trial(Record, frozen=True):
    learning: str
    seed: str
    subject: str
    """From `subject_of`. A result says nothing about other words or another trigger."""
    started: int
    ended: int = 0
    verdict: Verdict = "too-early"
    """Still `too-early` if it was stopped before it had an answer."""
    given: Arm = Arm()
    held: Arm = Arm()


def subject_of(learning: Learning) -> str:
    tested = learning.text, learning.when, learning.action, learning.prevents
    return sha256(msgspec.json.encode(tested))[:16]


def exemption(learning: Learning) -> str:
    """Why it cannot be held back, or nothing if it can."""
    if learning.level == "permanent":
        return "a permanent learning is never held back"
    if learning.action in ("ask", "block"):
        return f"a learning that {learning.action}s is never held back"
    if protects(learning) and "security" in (learning.domain, topics.domain_of(learning.text)):
        return "a rule that protects secrets or access is never held back"
    if learning.level == "draft":
        return "a draft is never delivered"
    if learning.absorbed_by:
        return f"{learning.absorbed_by} says the same, and cannot be held back"
    return ""


class Trials(Table):
    def all(self) -> list[Trial]:
        """Oldest first."""
        rows = self.db.execute("SELECT body FROM trials ORDER BY rowid")
        return [msgspec.json.decode(body, type=Trial) for (body,) in rows]

    def put(self, trial: Trial) -> None:
        self.db.execute(
            "INSERT INTO trials VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET body = ?3",
            (trial.learning, trial.seed, msgspec.json.encode(trial).decode()),
        )

    def first_firings(self, learning: str) -> dict[str, int]:
        """When it first fired, or would have, by ledger name."""
        query = "SELECT session, min(first) FROM firings WHERE learning = ? GROUP BY session"
        return dict(self.db.execute(query, (learning,)))


def check(store: Store, approved: Approved, seed: str = "") -> None:
    """Raise if no trial of this learning can start."""
    name = approved.learning.id
    if reason := exemption(approved.learning):
        raise PlasticityError(f"{name} cannot go on trial: {reason}.")
    if not is_measurable(approved.learning):
        raise PlasticityError(
            f"{name} does not say what it prevents, so a trial has nothing to count. Add a line "
            f'such as `prevents: {{error: "no matches found"}}` with: plasticity edit {name}'
        )
    if not store.paths.learning(name).exists():
        raise PlasticityError(f"The file of {name} was deleted, so it is not delivered.")
    if approved.trial:
        raise PlasticityError(f"{name} is on trial already. See it with: plasticity impact {name}")
    if any((t.learning, t.seed) == (name, seed) for t in Trials(store.db).all()):
        raise PlasticityError(f"An earlier trial of {name} had this seed. Give another, or none.")


def start(store: Store, shown: Approved, seed: str = "") -> Trial:
    """Only call this once the owner has agreed to a trial of the learning as `shown`."""
    name = shown.learning.id
    with writing(store), store.db.transaction():
        current = store.learnings.get(name)
        if current.source != shown.source:
            raise PlasticityError(f"{name} changed after it was shown. Run the command again.")
        check(store, current, seed)
        trial = Trial(
            learning=name,
            seed=seed or secrets.token_hex(8),
            subject=subject_of(current.learning),
            started=store.now(),
        )
        Trials(store.db).put(trial)
        store.learnings.update(name, trial=trial.seed)
    return trial


def conclude(store: Store, stop: str = "") -> list[Trial]:
    """End the trials that have their answer or have lost their learning, and that of `stop`."""
    table = Trials(store.db)
    seeded = (approved.trial for approved in store.learnings.all())
    if all(trial.ended for trial in table.all()) and not any(seeded):
        return []
    history, ended = History(store), []
    with writing(store), store.db.transaction():
        for trial in (trial for trial in table.all() if not trial.ended):
            approved = store.learnings.find(trial.learning)
            if approved and is_running(trial, approved):
                trial = standing(store, trial, history.of(approved))
                if trial.verdict != "too-early":
                    _credit(store, approved, trial)
                elif trial.learning != stop:
                    table.put(trial)
                    continue
            ended.append(replace(trial, ended=store.now()))
            table.put(ended[-1])
        # Undo can also bring back a learning with the seed of a trial that has since ended.
        running = {(trial.learning, trial.seed) for trial in table.all() if not trial.ended}
        for known in store.learnings.all():
            if known.trial and (known.learning.id, known.trial) not in running:
                store.learnings.update(known.learning.id, trial="")
    return ended


def _credit(store: Store, approved: Approved, trial: Trial) -> None:
    name, trust = trial.learning, _CONFIDENCE_AFTER[trial.verdict](approved.confidence)
    store.learnings.update(name, confidence=trust)
    if trial.verdict == "helps":
        store.learnings.update(name, evidence_at=store.now())
    line = f"the trial of {name} has ended: {trial.verdict}. See: plasticity impact {name}"
    store.notify(f"trial-{name}", line)


def latest(trials: list[Trial], approved: Approved) -> Trial | None:
    """The running trial of these very words, else the last with an answer, else the last."""
    subject = subject_of(approved.learning)
    own = [t for t in trials if t.learning == approved.learning.id and t.subject == subject]
    own.sort(key=lambda trial: (is_running(trial, approved), trial.verdict != "too-early"))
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
        (at, session.started, session.number, session)
        for session in outcomes.eligible
        if (at := fired.get(safe_name(session.id), -1)) >= trial.started
    )
    sessions = [row[-1] for row in entered]
    running = unsettled(store, sessions)
    sessions = list(takewhile(lambda session: session.number not in running, sessions))
    results = ((held_back(trial.seed, s.id), s.number in outcomes.failed) for s in sessions)
    verdict = trial.verdict
    for counted, look in deque(enumerate(sequential.looks(results), 1), maxlen=1):
        sessions, verdict = sessions[:counted], look.verdict
    assigned = {*sessions, *(s for s in outcomes.eligible if s.started >= trial.started)}

    def arm(held: bool) -> Arm:
        def within(session: Session) -> bool:
            return held_back(trial.seed, session.id) == held

        numbers = {session.number for session in filter(within, sessions)}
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


class Suggestion(msgspec.Struct, frozen=True):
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
    sessions = sequential.sessions_needed(Count(), Count(), *hoped_for(outcomes))
    return sessions, math.ceil(sessions * _PACE_WEEKS / len(lately))


def suggested_trials(store: Store) -> list[Suggestion]:
    """The learnings whose outcome is frequent enough for a trial to finish, quickest first."""
    known = Trials(store.db).all()
    untried = [
        approved
        for approved in store.in_force()
        if is_measurable(approved.learning)
        and not (exemption(approved.learning) or protects(approved.learning))
        and not latest(known, approved)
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
