"""Show how you work: three findings, then the figures behind them.

Days are in UTC. A failed call is an error, also behind a pipe, or one that you turned down. A
call's time includes any wait for your permission. Corrections are those that the detectors found.
On a hub, sessions and calls include the spokes'.
"""

from collections.abc import Sequence

import click

from plasticity.cli import emit, json_command, open_store, say, table
from plasticity.domain.describe import count
from plasticity.features.impact.verdicts import Impact, headline, impact
from plasticity.features.insights.report import insights
from plasticity.features.insights.usage import Usage, UsageCount, duration

_ROWS = 6
_STEPS = "▁▂▃▄▅▆▇█"
_BAR = 16


@json_command
@click.option("--days", type=click.IntRange(1), help="Only the last N days.", metavar="N")
def command(days: int | None, as_json: bool) -> None:
    store = open_store()
    found, impacts = insights(store, days), impact(store)
    if as_json:
        emit({**found.summary(), "impact": impacts})
        return
    if not found.usage.periods:
        say("There are no sessions in this period. Read new ones with: plasticity sweep")
    for number, finding in enumerate(found.findings, 1):
        say(f"{number}. {finding.headline}", bold=True)
        say(f"   {finding.detail}")
    if impacts:
        _impacts(impacts)
    if found.usage.periods:
        _over_time(found.usage)
        _rankings(found.usage)
        say("\nTimes include waits for permission. For charts: plasticity review --web", dim=True)


def _impacts(impacts: list[Impact]) -> None:
    _heading(headline(impacts))
    for measured in impacts[:_ROWS]:
        say(f"{measured.id}: {measured.sentence}")
        for bar in measured.chart:
            share = f"{bar.rate:4.0%} of {count(bar.sessions, 'session')}"
            say(f"  {bar.label:17} {_bar(bar.rate, 1):{_BAR}} {share}", dim=bar.kind != "trial")
    if len(impacts) > _ROWS:
        say("For all of them: plasticity impact")


def _over_time(usage: Usage) -> None:
    _heading(f"By {usage.unit}, {usage.periods[0].label} to {usage.periods[-1].label}")
    series = (
        ("Sessions", "sessions", "{:,}"),
        ("Tool calls", "calls", "{:,}"),
        ("Corrections per session", "corrections_per_session", "{:.1f}"),
        ("Characters injected", "injected", "{:,}"),
        ("Model spend", "spend", "${:.2f}"),
    )
    for label, field, form in series:
        line = _sparkline([getattr(period, field) for period in usage.periods])
        say(f"{label:24} {line}  {form.format(getattr(usage.total, field))}")


def _rankings(usage: Usage) -> None:
    rankings = {
        "Projects": usage.projects,
        "Machines": usage.machines,
        f"Subagents: {usage.subagent_share:.0%} of calls": usage.subagents,
        "Tools": usage.tools,
        "Shell commands": usage.commands,
    }
    for title, uses in rankings.items():
        if uses:
            _heading(title)
            rows = (_row(use, uses[0].calls) for use in uses[:_ROWS])
            table(("NAME", "CALLS", "FAILED", "TIME", ""), rows)
    if usage.errors:
        _heading("Recurring errors")
        errors = (
            (error.times, error.sessions, duration(error.seconds), error.where, error.signature)
            for error in usage.errors[:_ROWS]
        )
        table(("CALLS", "SESSIONS", "TIME", "FROM", "ERROR"), errors)


def _row(use: UsageCount, most: int) -> tuple[object, ...]:
    figures = f"{use.calls:,}", f"{use.error_rate:.0%}", duration(use.seconds)
    return use.name[:40], *figures, _bar(use.calls, most)


def _heading(text: str) -> None:
    say(f"\n{text}", bold=True, fg="cyan")


def _bar(value: float, most: float) -> str:
    return "█" * max(round(_BAR * value / most), 1) if value else ""


def _sparkline(values: Sequence[float]) -> str:
    top = max(values)
    return "".join(_STEPS[round(value / top * 7)] if value else "·" for value in values)
