"""Whether each learning has helped: a verdict, one sentence and the figures behind it."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain.describe import count
from plasticity.domain.learning import Approved
from plasticity.features.impact import sequential, wording
from plasticity.features.impact import standing as trials
from plasticity.features.impact.effects import Bar, Comparison, Impact, Observation, bar
from plasticity.features.impact.outcomes import History, Outcomes
from plasticity.features.impact.trial import Trial, exemption, is_measurable
from plasticity.features.impact.trial_table import Trials
from plasticity.store.exposures import Exposures
from plasticity.store.store import Store

__all__ = ["Bar", "Comparison", "Impact", "headline", "impact"]

_ORDER = ("harms", "helps", "no-effect", "too-early", "unmeasured")


def impact(store: Store, only: str = "") -> list[Impact]:
    """Of one learning, or of all in force with the proven ones first."""
    learnings = [store.learnings.get(only)] if only else store.in_force()
    history, known = History(store), Trials(store.db).all()
    found = [_impact(store, each, history, trials.latest(known, each)) for each in learnings]
    return sorted(found, key=lambda i: (_ORDER.index(i.verdict), not i.trial, -i.sessions_reached))


def headline(impacts: Sequence[Impact]) -> str:
    if not impacts:
        return "There are no learnings to measure yet."
    verdicts = Counter(each.verdict for each in impacts)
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
    reach = Exposures(store.db).reach(learning.id)
    found = Impact(
        id=learning.id,
        text=learning.text,
        verdict="unmeasured",
        outcome=wording.outcome(learning),
        sessions_reached=reach.sessions,
        subagents_reached=reach.subagents,
        characters=reach.characters,
        guard_stops=reach.stops,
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
    sentence = wording.sentence(learning, found)
    return replace(found, sentence=sentence, notes=tuple(wording.notes(found)))


def _observed(found: Impact, outcomes: Outcomes) -> Impact:
    before, after = (
        bar(f"{label} (observed)", "observation", outcomes.failures(sessions), len(sessions))
        for label, sessions in (("Before", outcomes.before), ("After", outcomes.after))
    )
    tried = outcomes.failed | outcomes.stopped
    attempts = sum(each.number in tried for each in outcomes.after)
    return replace(
        found,
        recurrences=len(outcomes.recurrences),
        recurred_in_sessions=len({each.session for each in outcomes.recurrences}),
        observation=Observation(before, after, len(outcomes.causes), attempts),
        chart=tuple(each for each in (before, after) if each.sessions),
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
