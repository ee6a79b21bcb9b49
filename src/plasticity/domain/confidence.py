"""Confidence: how much evidence stands behind a directive. It ranks, and never approves."""

TENTATIVE, MODERATE, STRONG, NEAR_CERTAIN = 0.3, 0.5, 0.7, 0.9
OWNER_WROTE = STRONG

_GRACE_DAYS = 90
_LOSS_PER_MONTH = 0.02


def clamp(value: float) -> float:
    return round(min(max(value, TENTATIVE), NEAR_CERTAIN), 2)


def from_sessions(sessions: int, first: float = TENTATIVE) -> float:
    """Each independent session closes a third of the way to near-certain."""
    return clamp(NEAR_CERTAIN - (NEAR_CERTAIN - first) * (2 / 3) ** max(sessions - 1, 0))


def aged(value: float, idle_days: float) -> float:
    """What `value` is worth after this long without new evidence."""
    return clamp(value - _LOSS_PER_MONTH * max(idle_days - _GRACE_DAYS, 0) / 30)


def in_words(value: float) -> str:
    steps = ((NEAR_CERTAIN, "near-certain"), (STRONG, "strong"), (MODERATE, "moderate"))
    return next((word for floor, word in steps if value >= floor), "tentative")
