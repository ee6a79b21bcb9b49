"""A test of two arms that stays valid however often it is looked at.

A gambler starts with 1 and bets on each session, at odds that would be fair if some claim about
the arms were true. If it is, the chance that the wealth ever reaches 1/ALPHA is at most ALPHA
(Ville's inequality). So a claim is rejected once the wealth gets there. The stake is spread over
a grid of fixed bets, which makes the wealth a function of the four counts alone.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

Verdict = Literal["helps", "harms", "no-effect", "too-early", "unmeasured"]

ALPHA = 0.025
WORTHWHILE_SHARE = 1 / 3
"""A worthwhile learning prevents at least this share of its outcome..."""
WORTHWHILE_RATE = 0.05
"""...and spares at least this share of the sessions in which it fires."""
HORIZON = 5000

_HARMFUL_SHARE = 1 / 2
_CENTRES = (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.95)
_STAKES = (0.12, 0.25, 0.4, 0.55, 0.7, 0.9)


class Count(NamedTuple):
    """Fractions are for forecasts."""

    sessions: float = 0
    failures: float = 0

    def plus(self, sessions: float, rate: float) -> "Count":
        return Count(self.sessions + sessions, self.failures + sessions * rate)


class Look(NamedTuple):
    verdict: Verdict
    given: Count
    held: Count


def verdict(given: Count, held: Count) -> Verdict:
    if _exceeds(held, given):
        return "helps"
    if _exceeds(given, held):
        return "harms"
    # Harm rules out a benefit long before it is proved, and must not pass for no effect.
    if _is_small(given, held, WORTHWHILE_SHARE) and _is_small(held, given, _HARMFUL_SHARE):
        return "no-effect"
    return "too-early"


def looks(sessions: Iterable[tuple[bool, bool]]) -> Iterator[Look]:
    """Look after each (held back, failed) session, and stop at the first answer."""
    given = held = Count()
    for was_held, failed in sessions:
        if was_held:
            held = held.plus(1, failed)
        else:
            given = given.plus(1, failed)
        yield (look := Look(verdict(given, held), given, held))
        if look.verdict != "too-early":
            return


def sessions_needed(given: Count, held: Count, given_rate: float, held_rate: float) -> int:
    """How many more would bring an answer if the arms failed at these rates, up to `HORIZON`."""
    more = 2
    while more < HORIZON:
        expected = given.plus(more / 2, given_rate), held.plus(more / 2, held_rate)
        if verdict(*expected) != "too-early":
            return int(float(f"{more:.2g}"))
        more += max(more // 6, 2)
    return HORIZON


def benefit(given: Count, held: Count) -> tuple[float, float]:
    """Bounds on the held arm's rate less the given arm's. Each holds at every look at once."""
    return _least_gap(held, given), -_least_gap(given, held)


def _least_gap(higher: Count, lower: Count) -> float:
    rejected, standing = -1.0, 1.0
    for _ in range(10):
        middle = (rejected + standing) / 2
        if _exceeds(higher, lower, margin=middle):
            rejected = middle
        else:
            standing = middle
    return rejected


def _is_small(lower: Count, higher: Count, share: float) -> bool:
    """Whether `lower` is shown to fall short of `higher` by too little to matter."""
    return _exceeds(lower, higher, ratio=1 - share) or _exceeds(
        lower, higher, margin=-WORTHWHILE_RATE
    )


def _exceeds(first: Count, second: Count, ratio: float = 1, margin: float = 0) -> bool:
    """Whether the counts reject: the first rate is at most `ratio` * the second + `margin`."""
    a, b = first.failures, first.sessions - first.failures
    c, d = second.failures, second.sessions - second.failures
    logs = [a * p + b * q + c * r + d * s for p, q, r, s in _payoffs(ratio, margin)]
    best = max(logs)
    if best < -math.log(ALPHA):
        return False
    mean = sum(math.exp(log - best) for log in logs) / len(logs)
    return best + math.log(mean) >= -math.log(ALPHA)


@lru_cache(maxsize=64)
def _payoffs(ratio: float, margin: float) -> list[tuple[float, ...]]:
    """Each bet's log return on a failure and a success in the first arm, then in the second."""
    bets = []
    for centre in _CENTRES:
        # Arms are a fair coin, so a score's mean is first - ratio * second - margin, whatever the
        # centre. A centre near the true rate only makes the scores vary less.
        scores = [
            2 * weight * (failed - centre) + (1 - ratio) * centre - margin
            for weight in (1, -ratio)
            for failed in (1, 0)
        ]
        worst_loss = max(-min(scores), 0.5)
        bets += [tuple(math.log1p(stake * s / worst_loss) for s in scores) for stake in _STAKES]
    return bets
