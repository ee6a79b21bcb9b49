"""A learning's effect in plain words."""

from collections.abc import Iterator

from plasticity.domain.describe import count
from plasticity.domain.learning import Learning
from plasticity.features.impact.effects import Bar, Comparison, Impact
from plasticity.features.impact.marks import opening_marks
from plasticity.features.impact.sequential import HORIZON
from plasticity.features.impact.trial import exemption, is_measurable


def outcome(learning: Learning) -> str:
    prevents = learning.prevents
    parts = {
        f'the error "{prevents.error}"': prevents.error,
        f"the command `{prevents.command}`": prevents.command,
        f'your correction "{prevents.correction}"': prevents.correction,
    }
    words = " or ".join(words for words, present in parts.items() if present)
    late = words and opening_marks(learning)
    return f"{words}, after the first call that brings this learning" if late else words


def sentence(learning: Learning, impact: Impact) -> str:
    trial = impact.trial
    if not is_measurable(learning):
        return "It does not say what it prevents, so its effect cannot be measured."
    if trial is None or not (trial.running or impact.verdict != "too-early"):
        known = "It has reached no session yet"
        if impact.sessions_reached:
            known = (
                f"It reached {count(impact.sessions_reached, 'session')}, and the "
                f"{_noun(learning)} recurred in {impact.recurred_in_sessions}"
            )
        if reason := exemption(learning):
            return f"{known}; {reason}, so no trial can tell whether it helps."
        return f"{known}; only a {'finished ' if trial else ''}trial can tell whether it helps."
    given, held = trial.given, trial.held
    arms = (
        f"the {_noun(learning)} came up in {given.failures} of {count(given.sessions, 'session')} "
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


def notes(impact: Impact) -> Iterator[str]:
    reached = count(impact.sessions_reached, "session"), count(impact.subagents_reached, "subagent")
    yield f"Reached {' and '.join(reached)}, for {count(impact.characters, 'character')}."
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
        yield _trial(impact.trial)


def _trial(trial: Comparison) -> str:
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


def _noun(learning: Learning) -> str:
    prevents = learning.prevents
    return "error" if prevents.error else "command" if prevents.command else "correction"
