"""Show whether each learning has helped, or one learning in detail.

In the JSON, `sessions_reached` counts transcripts that show the learning, `recurrences` its outcome
after that, and `guard_stops` the calls that it denied. `observation` is the share of sessions with
the outcome before and after approval, with 95% Wilson intervals. It leaves out the sessions that
were the proposal's evidence, so its baseline runs low.
"""

import click

from plasticity.cli import emit, json_command, open_store, say
from plasticity.features.impact.proposals import waiting
from plasticity.features.impact.trials import suggested_trials
from plasticity.features.impact.verdicts import Bar, Impact, headline, impact

_COLOURS = {"helps": "green", "harms": "red", "no-effect": "yellow"}
_WIDTH = 40


@json_command
@click.argument("name", metavar="[ID]", required=False)
def command(name: str | None, as_json: bool) -> None:
    store = open_store()
    impacts = impact(store, name or "")
    if as_json:
        emit(impacts)
        return
    if not name:
        say(headline(impacts) + "\n")
    for measured in impacts:
        _show(measured)
    shown = {found.id for found in impacts}
    for suggestion in suggested_trials(store):
        if suggestion.id in shown:
            say(f"{suggestion.sentence} Run: {suggestion.command}")
    for proposal in waiting(store):
        if shown.intersection(proposal.learnings):
            say(f"{proposal.theme}: plasticity review {proposal.id}")


def _show(found: Impact) -> None:
    say(f"{found.id}: {found.verdict}", bold=True, fg=_COLOURS.get(found.verdict))
    say(f"  {found.sentence}")
    for note in found.notes:
        say(f"  {note}", dim=True)
    for bar in found.chart:
        say(_drawn(bar), dim=bar.kind == "observation")
    say()


def _drawn(bar: Bar) -> str:
    """The rate and its interval, on a line from 0 to 100%."""
    low, rate, high = (round(share * _WIDTH) for share in (bar.low, bar.rate, bar.high))
    line = f"{' ' * low}{'-' * (rate - low)}o{'-' * (high - rate)}".ljust(_WIDTH + 1)
    return f"  {bar.label:<17} |{line}| {bar.rate:>4.0%} of {bar.sessions:,}"
