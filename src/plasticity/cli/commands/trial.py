"""Test a learning by holding it back from a random half of sessions."""

import click

from plasticity.cli import (
    answer,
    consent,
    day,
    json_option,
    listing,
    notice,
    open_store,
    say,
)
from plasticity.domain import PlasticityError, describe
from plasticity.domain.describe import count
from plasticity.domain.learning import Approved
from plasticity.features.impact import trials
from plasticity.features.impact.outcomes import History
from plasticity.features.impact.trials import WEEKS_LIMIT, Trial, Trials, forecast
from plasticity.features.impact.verdicts import impact, outcome_in_words
from plasticity.learn.protection import protects
from plasticity.store import INSTALLED


@click.group()
def command() -> None:
    pass


@command.command()
@click.argument("name", metavar="ID")
@click.option("--seed", default="", help="Assign sessions by this text. The default is random.")
@json_option
def start(name: str, seed: str, as_json: bool) -> None:
    """Start a trial. It asks first, and ends by itself."""
    store = open_store()
    approved = store.learnings.get(name)
    learning = approved.learning
    trials.check(store, approved, seed)
    consent.require_owner()
    for line in (
        f"{learning.id}: {learning.text}",
        f"{describe.trigger(learning)}.",
        "\nUntil the trial ends, a random half of sessions and their subagents will go without it.",
        f"It counts the sessions with {outcome_in_words(learning)}.",
    ):
        say(line, err=as_json)
    if expected := forecast(History(store).of(approved), store.now()):
        weeks = count(expected[1], "week")
        say(f"If it works well, expect about {expected[0]:,} sessions, or {weeks}.", err=as_json)
    if not expected or expected[1] > WEEKS_LIMIT:
        notice("That has been rare in your recent sessions, so an answer may take very long.")
    if not store.db.get(INSTALLED):
        notice("No session will count until the hooks are installed: plasticity init")
    if noun := protects(learning):
        notice(
            f"Safety warning: this is {noun}. In half of your sessions it will not protect you, "
            "and the agent may do what it forbids."
        )
    consent.confirm("Start the trial?")
    trial = trials.start(store, approved, seed)
    answer(as_json, _summary(trial), f"Started. Follow it with: plasticity impact {learning.id}")


@command.command()
@click.argument("name", metavar="ID")
@json_option
def stop(name: str, as_json: bool) -> None:
    """End a trial early, and deliver its learning everywhere again. It asks first."""
    store = open_store()
    approved = store.learnings.get(name)
    name = approved.learning.id
    if not approved.trial:
        raise PlasticityError(f"{name} is not on trial. See the trials with: plasticity trial list")
    consent.require_owner()
    say(impact(store, name)[0].sentence, err=as_json)
    consent.confirm(f"End the trial, and deliver {name} in every session again?")
    ended = [trial for trial in trials.conclude(store, stop=name) if trial.learning == name]
    answer(as_json, [_summary(trial) for trial in ended], "Ended.")


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the trials, running and ended."""
    store = open_store()
    found, headings = Trials(store.db).all(), "Learning,Started,Ended,Given,Held,Verdict"
    rows = [_row(trial, store.learnings.find(trial.learning)) for trial in found]
    empty = "There are no trials. See which could finish with: plasticity impact"
    listing(as_json, [_summary(trial) for trial in found], headings, rows, empty)


def _summary(trial: Trial) -> dict[str, object]:
    fields = ("seed", "started", "ended", "verdict", "given", "held")
    return {"id": trial.learning, **{name: getattr(trial, name) for name in fields}}


def _row(trial: Trial, approved: Approved | None) -> tuple[str, ...]:
    arms = (f"{arm.failures} of {arm.sessions}" for arm in (trial.given, trial.held))
    # An edit ends a trial at once, though only the next sweep dates its end.
    undated = "running" if approved and trials.is_running(trial, approved) else "ended"
    ended = day(trial.ended) if trial.ended else undated
    return trial.learning, day(trial.started), ended, *arms, trial.verdict
