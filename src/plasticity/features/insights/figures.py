"""How the owner works, in figures."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Use:
    """The calls of one tool, command, kind of subagent, project or machine."""

    name: str
    calls: int
    errors: int
    seconds: int
    """From each call to its result, so any wait for permission is part of it."""
    sessions: int = 0

    @property
    def error_rate(self) -> float:
        return min(self.errors / self.calls, 1) if self.calls else 0


@dataclass(frozen=True)
class RecurringError:
    signature: str
    where: str
    times: int
    sessions: int
    seconds: int


@dataclass
class Period:
    """One day, week or month."""

    start: str
    label: str
    sessions: int = 0
    calls: int = 0
    errors: int = 0
    steered: int = 0
    """Sessions in which the owner spoke, and so could have corrected."""
    corrections: int = 0
    injected: int = 0
    """Characters of learnings."""
    spend: float = 0
    split: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """`sessions_by_project`, `calls_by_machine` and the other two, each by name."""

    @property
    def corrections_per_session(self) -> float:
        return self.corrections / self.steered if self.steered else 0


@dataclass(frozen=True)
class Usage:
    unit: str
    periods: list[Period]
    projects: list[Use]
    machines: list[Use]
    subagents: list[Use]
    tools: list[Use]
    commands: list[Use]
    errors: list[RecurringError]
    injected_sessions: int

    @property
    def total(self) -> Period:
        return combined(self.periods)

    @property
    def subagent_share(self) -> float:
        calls = self.total.calls
        return sum(each.calls for each in self.subagents) / calls if calls else 0


def combined(periods: list[Period]) -> Period:
    names = ("sessions", "calls", "errors", "steered", "corrections", "injected", "spend")
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in periods) for name in names}
    return Period(periods[0].start if periods else "", "Total", **sums)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
