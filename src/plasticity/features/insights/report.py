"""Insights: how the owner works, led by three findings in words."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import accumulate, islice
from typing import Any, NamedTuple

from plasticity.domain.describe import count
from plasticity.features.insights.usage import Period, Usage, combined, duration, usage
from plasticity.store import Store

_ENOUGH_CALLS = 5
_ENOUGH_SESSIONS = 5  # On each side of a comparison.


@dataclass(frozen=True)
class Insight:
    topic: str
    headline: str
    detail: str


def findings(usage: Usage) -> list[Insight]:
    """What the owner can act on comes first."""
    return list(islice(_findings(usage), 3)) if usage.periods else []


def _findings(usage: Usage) -> Iterator[Insight]:
    total = usage.total
    if usage.errors:
        worst = usage.errors[0]
        lost = f", and those calls took {duration(worst.seconds)}" if worst.seconds >= 30 else ""
        yield Insight(
            "errors",
            f"One error came back in {count(worst.sessions, 'session')}.",
            f"`{worst.where}` failed {count(worst.times, 'time')} with “{worst.signature}”{lost}.",
        )
    if total.corrections and total.steered:
        yield _corrections(usage, total)
    yield from _commands(usage, total)
    if usage.subagents:
        top = usage.subagents[0]
        yield Insight(
            "subagents",
            f"Subagents make {usage.subagent_share:.0%} of all tool calls.",
            f"The busiest kind is `{top.name}`, with {count(top.calls, 'call')}.",
        )
    if usage.projects and total.calls:
        top = usage.projects[0]
        yield Insight(
            "projects",
            f"{top.calls / total.calls:.0%} of the work is in `{top.name}`.",
            f"It has {count(top.calls, 'tool call')} in {count(top.sessions, 'session')}.",
        )
    if total.sessions:
        yield Insight(
            "activity",
            f"A session makes about {count(round(total.calls / total.sessions), 'tool call')}.",
            f"{total.errors:,} of {count(total.calls, 'call')} failed.",
        )


def _corrections(usage: Usage, total: Period) -> Insight:
    running = list(accumulate(period.steered for period in usage.periods))
    middle = 1 + min(range(len(running)), key=lambda n: abs(2 * running[n] - total.steered))
    earlier, later = combined(usage.periods[:middle]), combined(usage.periods[middle:])
    before, after = earlier.corrections_per_session, later.corrections_per_session
    # Two standard errors of a difference in Poisson rates, so that noise is not called a trend.
    enough = min(earlier.steered, later.steered) >= _ENOUGH_SESSIONS
    if enough and (after - before) ** 2 > 4 * (before / earlier.steered + after / later.steered):
        return Insight(
            "corrections",
            f"You correct your agent {'less' if after < before else 'more'} than you used to.",
            f"{after:.1f} corrections a session since {usage.periods[middle].label}, against "
            f"{before:.1f} before.",
        )
    rate = total.corrections_per_session
    often = f"{rate:.0f} times a session" if rate >= 1.5 else "once a session"
    if rate < 2 / 3:
        often = f"once in {1 / rate:.0f} sessions"
    return Insight(
        "corrections",
        f"You correct your agent about {often}.",
        f"That is {count(total.corrections, 'correction')} in {count(total.steered, 'session')}"
        f"{', with no clear trend' if enough else ''}.",
    )


def _commands(usage: Usage, total: Period) -> Iterator[Insight]:
    """The shell command that fails most, and the one that takes the most time."""
    usual = total.errors / max(total.calls, 1)
    named = usage.errors[0].where if usage.errors else ""
    failing = [use for use in usage.commands if use.errors >= _ENOUGH_CALLS and use.name != named]
    if poor := [use for use in failing if use.error_rate > 2 * usual]:
        worst = max(poor, key=lambda use: use.errors * use.error_rate)
        yield Insight(
            "commands",
            f"`{worst.name}` fails {worst.error_rate:.0%} of the time.",
            f"{worst.errors:,} of its {count(worst.calls, 'call')} failed or were turned down, "
            f"against {usual:.0%} of all calls.",
        )
    seconds = sum(use.seconds for use in usage.commands)
    if seconds >= 600 and len(usage.commands) >= 3:
        top = max(usage.commands, key=lambda use: use.seconds)
        yield Insight(
            "commands",
            f"`{top.name}` takes {top.seconds / seconds:.0%} of the time in the shell.",
            f"{duration(top.seconds)} over {count(top.calls, 'call')}, waits for permission "
            "included.",
        )


class Insights(NamedTuple):
    findings: list[Insight]
    usage: Usage

    def summary(self) -> dict[str, Any]:
        total = self.usage.total
        return {
            "findings": [
                {**asdict(item), "text": f"{item.headline} {item.detail}"} for item in self.findings
            ],
            "sessions": total.sessions,
            "tool_calls": total.calls,
            "failed_calls": total.errors,
            "corrections": total.corrections,
            "subagent_share": round(self.usage.subagent_share, 4),
            "characters_injected": total.injected,
            "spend": round(total.spend, 4),
            **vars(self.usage),
        }


def insights(store: Store, days: int | None = None) -> Insights:
    """Of the last `days`, or of all history."""
    figures = usage(store, days)
    return Insights(findings(figures), figures)
