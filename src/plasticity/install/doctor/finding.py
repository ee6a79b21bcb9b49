"""What one check returns."""

from collections.abc import Sequence
from typing import NamedTuple

from plasticity.domain.health import Status

_SHOWN = 3


class Finding(NamedTuple):
    status: Status
    message: str
    fix: str = ""


def listed(problems: Sequence[str]) -> str:
    shown = "; ".join(each.rstrip(".") for each in problems[:_SHOWN])
    return f"{shown}; and {len(problems) - _SHOWN} more." if problems[_SHOWN:] else f"{shown}."
