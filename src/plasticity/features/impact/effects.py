"""What is reported about a learning's effect."""

import math
from typing import Literal

from msgspec import Struct

from plasticity.features.impact.trial import Arm, Verdict

_Z = 1.96


class Bar(Struct, frozen=True):
    """The share of some sessions that had the outcome, with its 95% Wilson interval."""

    label: str
    kind: Literal["observation", "trial"]
    sessions: int
    failures: int
    rate: float
    low: float
    high: float


class Observation(Struct, frozen=True):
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
    observation: Observation | None = None
    trial: Comparison | None = None
    chart: tuple[Bar, ...] = ()


def bar(label: str, kind: Literal["observation", "trial"], failures: int, sessions: int) -> Bar:
    if not sessions:
        return Bar(label, kind, 0, 0, 0, 0, 1)
    centre = (failures + _Z**2 / 2) / (sessions + _Z**2)
    reach = _Z * math.sqrt(failures * (1 - failures / sessions) + _Z**2 / 4) / (sessions + _Z**2)
    shares = failures / sessions, max(centre - reach, 0), min(centre + reach, 1)
    return Bar(label, kind, sessions, failures, *(round(share, 4) for share in shares))
