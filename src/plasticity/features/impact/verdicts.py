"""Whether each learning has helped: a verdict, one sentence and the figures behind it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from plasticity.domain.describe import count
from plasticity.domain.learning import Approved, Learning
from plasticity.features.impact import sequential, trials
from plasticity.features.impact.marks import is_measurable, opening_marks, outcome_marks
from plasticity.features.impact.outcomes import History, Outcomes
from plasticity.features.impact.sequential import HORIZON, Verdict
from plasticity.features.impact.trials import Arm, Trial, Trials, exemption
from plasticity.features.impact.watch import Exposures
from plasticity.store import Store

_Z = 1.96
_IN_WORDS = {
    "error": 'the error "{}"',
    "command": "the command `{}`",
    "correction": 'your correction "{}"',
}
_ORDER = ("harms", "helps", "no-effect", "too-early", "unmeasured")


class Bar(Struct, frozen=True):
    """The share of some sessions that had the outcome, with its 95% Wilson interval."""

    label: str
    kind: Literal["observation", "trial"]
    sessions: int
    failures: int
    rate: float
    low: float
    high: float


class BeforeAndAfter(Struct, frozen=True):
    """Before and after approval. It flatters, so no verdict comes from it."""

    before: Bar
    after: Bar
    left_out: int
    """The sessions that caused the proposal."""
    attempts_after: int
    """Sessions with a failure, or with a call that the guard stopped."""


class Comparison(Struct, frozen=True):
    running: bool
    seed: str
    started: int
    ended: int
    given: Arm
    held: Arm
    benefit: tuple[float, float]
    """Bounds on the share of sessions that it spares the outcome. Below zero is harm."""
    sessions_needed: int
    """About how many more in which it fires, while there is no answer."""


class Impact(Struct, frozen=True, kw_only=True):
    id: str
    text: str
    verdict: Verdict
    sentence: str = ""
    notes: tuple[str, ...] = ()
    outcome: str = ""
    """What is counted, in words."""
    sessions_reached: int
    subagents_reached: int
    characters: int
    guard_stops: int
    recurrences: int = 0
    """The times that the outcome came about in an agent that had been given the learning."""
    recurred_in_sessions: int = 0
    observation: BeforeAndAfter | None = None
    trial: Comparison | None = None
    chart: tuple[Bar, ...] = ()


def bar(label: str, kind: Literal["observation", "trial"], failures: int, sessions: int) -> Bar:
    if not sessions:
        return Bar(label, kind, 0, 0, 0, 0, 1)
    centre = (failures + _Z**2 / 2) / (sessions + _Z**2)
    reach = _Z * math.sqrt(failures * (1 - failures / sessions) + _Z**2 / 4) / (sessions + _Z**2)
    shares = failures / sessions, max(centre - reach, 0), min(centre + reach, 1)
    return Bar(label, kind, sessions, failures, *(round(share, 4) for share in shares))


def impact(store: Store, only: str = "") -> list[Impact]:
    """Of one learning, or of all in force with the proven ones first."""
    learnings = [store.learnings.get(only)] if only else store.in_force()
    history, known = History(store), Trials(store.db).all()
    found = [
        _impact(store, approved, history, trials.latest(known, approved)) for approved in learnings
    ]
    return sorted(found, key=lambda i: (_ORDER.index(i.verdict), not i.trial, -i.sessions_reached))


def headline(impacts: Sequence[Impact]) -> str:
    if not impacts:
        return "There are no learnings to measure yet."
    verdicts = Counter(found.verdict for found in impacts)
    running = sum(bool(i.trial and i.trial.running and i.verdict == "too-early") for i in impacts)
    counts = {
        "shown to help": verdicts["helps"],
        "shown to harm": verdicts["harms"],
        "with no worthwhile effect": verdicts["no-effect"],
        "on trial": running,
        "untested": verdicts["too-early"] - running,
        "unmeasured": verdicts["unmeasured"],
    }
    parts = ", ".join(f"{number:,} {words}" for words, number in counts.items() if number)
    return f"{count(len(impacts), 'learning')}: {parts}."


def _impact(store: Store, approved: Approved, history: History, trial: Trial | None) -> Impact:
    learning = approved.learning
    sessions, subagents, characters, stops = Exposures(store.db).reach(learning.id)
    found = Impact(
        id=learning.id,
        text=learning.text,
        verdict="unmeasured",
        outcome=outcome_in_words(learning),
        sessions_reached=sessions,
        subagents_reached=subagents,
        characters=characters,
        guard_stops=stops,
    )
    if is_measurable(learning):
        outcomes = history.of(approved)
        found = _observed(found, outcomes)
        if not exemption(learning):
            found = replace(found, verdict="too-early")
        if trial:
            running = trials.is_running(trial, approved)
            trial = trials.standing(store, trial, outcomes) if running else trial
            found = _tried(found, trial, running, outcomes)
    sentence = _sentence(learning, found)
    return replace(found, sentence=sentence, notes=tuple(_notes(found)))


def _observed(found: Impact, outcomes: Outcomes) -> Impact:
    before, after = (
        bar(f"{label} (observed)", "observation", outcomes.failures(sessions), len(sessions))
        for label, sessions in (("Before", outcomes.before), ("After", outcomes.after))
    )
    tried = outcomes.failed | outcomes.stopped
    attempts = sum(session.number in tried for session in outcomes.after)
    return replace(
        found,
        recurrences=len(outcomes.recurrences),
        recurred_in_sessions=len({sighting.session for sighting in outcomes.recurrences}),
        observation=BeforeAndAfter(before, after, len(outcomes.causes), attempts),
        chart=tuple(bar for bar in (before, after) if bar.sessions),
    )


def _tried(found: Impact, trial: Trial, running: bool, outcomes: Outcomes) -> Impact:
    low, high = sequential.benefit(*trials.counts(trial))
    waits = running and trial.verdict == "too-early"
    comparison = Comparison(
        running=running,
        seed=trial.seed,
        started=trial.started,
        ended=trial.ended,
        given=trial.given,
        held=trial.held,
        benefit=(round(low, 3), round(high, 3)),
        sessions_needed=trials.sessions_needed(trial, outcomes) if waits else 0,
    )
    arms = (("Held back", trial.held), ("Given", trial.given))
    bars = [bar(label, "trial", arm.failures, arm.sessions) for label, arm in arms if arm.sessions]
    return replace(found, verdict=trial.verdict, trial=comparison, chart=(*found.chart, *bars))


def outcome_in_words(learning: Learning) -> str:
    words = " or ".join(_IN_WORDS[kind].format(text) for kind, text, _ in outcome_marks(learning))
    late = words and opening_marks(learning)
    return f"{words}, after the first call that brings this learning" if late else words


def _sentence(learning: Learning, impact: Impact) -> str:
    if not is_measurable(learning):
        return "It does not say what it prevents, so its effect cannot be measured."
    trial, noun = impact.trial, outcome_marks(learning)[0].kind
    if trial is None or not (trial.running or impact.verdict != "too-early"):
        known = "It has reached no swept session yet"
        if impact.sessions_reached:
            known = (
                f"It reached {count(impact.sessions_reached, 'session')}, and the "
                f"{noun} recurred in {impact.recurred_in_sessions}"
            )
        if reason := exemption(learning):
            return f"{known}; {reason}, so no trial can tell whether it helps."
        return f"{known}; only a {'finished ' if trial else ''}trial can tell whether it helps."
    given, held = trial.given, trial.held
    arms = (
        f"the {noun} came up in {given.failures} of {count(given.sessions, 'session')} "
        f"with it, and {held.failures} of {held.sessions} without"
    )
    if impact.verdict == "too-early":
        more = f"about {trial.sessions_needed:,} more sessions"
        more = f"over {HORIZON:,} more sessions" if trial.sessions_needed >= HORIZON else more
        so_far = f"; so far {arms}" if given.sessions + held.sessions else ""
        return f"Too early: its trial needs {more} in which it fires{so_far}."
    if impact.verdict == "helps" and given.attempts > given.failures:
        return f"It helps as a guard: {arms}, though the agent still tried in {given.attempts}."
    lead = {"helps": "It helps", "harms": "It harms", "no-effect": "It has no worthwhile effect"}
    return f"{lead[impact.verdict]}: {arms}."


def _notes(impact: Impact) -> Iterator[str]:
    reached = count(impact.sessions_reached, "session"), count(impact.subagents_reached, "subagent")
    size = count(impact.characters, "character")
    yield f"In what has been swept, it reached {' and '.join(reached)}, for {size}."
    seen = impact.observation
    if seen:
        yield f"Counts sessions with {impact.outcome}."
    if seen and impact.sessions_reached:
        yield (
            f"Recurred after delivery {count(impact.recurrences, 'time')}, "
            f"in {count(impact.recurred_in_sessions, 'session')}."
        )
    if impact.guard_stops:
        yield f"Stopped {count(impact.guard_stops, 'call')}: attempts, which are not failures."
    if seen:
        causes = count(seen.left_out, "session")
        left_out = f" Before leaves out the {causes} that led to it, and so runs low."
        yield (
            f"An observation, not proof: {_share(seen.before)} before approval, "
            f"{_share(seen.after)} after.{left_out if seen.left_out else ''}"
        )
        if seen.attempts_after > seen.after.failures:
            yield f"Attempted in {count(seen.attempts_after, 'session')} since approval."
    if impact.trial and impact.trial.given.assigned + impact.trial.held.assigned:
        yield _trial_note(impact.trial)


def _trial_note(trial: Comparison) -> str:
    given, held = trial.given, trial.held
    low, high = (round(100 * bound) for bound in trial.benefit)
    change = f"anything from {high} fewer to {-low} more"
    if low >= 0 or high <= 0:
        change = f"{low} to {high} fewer" if low >= 0 else f"{-high} to {-low} more"
    return (
        f"Trial: fired in {given.sessions} of {count(given.assigned, 'eligible session')}, and "
        f"would have in {held.sessions} of {held.assigned} held back. Of 100 such sessions, "
        f"{change} go wrong with it."
    )


def _share(bar: Bar) -> str:
    if not bar.sessions:
        return "no sessions"
    return f"{bar.failures} of {count(bar.sessions, 'session')} ({bar.low:.0%} to {bar.high:.0%})"
