"""The geometry of the charts, in percent, so that they fit any width without a script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plasticity.features.insights.usage import Period

SERIES = 4  # With a colour each. The rest share one more.


@dataclass(frozen=True)
class Segment:
    series: int
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    label: str
    shown: str
    x: float
    width: float
    segments: list[Segment]


@dataclass(frozen=True)
class Tick:
    label: str
    x: float
    anchor: str


@dataclass(frozen=True)
class Columns:
    top: str
    """The value at the upper grid line."""
    columns: list[Column]

    @property
    def ticks(self) -> list[Tick]:
        """Labels under the first, middle and last column. A phone has room for no more."""
        columns = self.columns
        chosen = (columns[0], columns[len(columns) // 2], columns[-1])
        ticks = [Tick(c.label, c.x + c.width / 2, "middle") for c in chosen]
        if len(columns) > 3:  # Centred on a narrow column, these would run over the edge.
            ticks[0], ticks[2] = Tick(ticks[0].label, 0, "start"), Tick(ticks[2].label, 100, "end")
        return list(dict.fromkeys(ticks))


def over_time(
    periods: Sequence[Period], field: str, form: str, by: str = "", names: Sequence[str] = ()
) -> Columns:
    """One column for each period, stacked by the first of `names` if `by` is given."""
    top = ceiling(max(getattr(period, field) for period in periods))
    slot = 100 / len(periods)
    width = min(slot * 0.7, 14)
    columns = []
    for position, period in enumerate(periods):
        value = getattr(period, field)
        parts = [period.split[f"{field}_by_{by}"][name] for name in names[:SERIES]] if by else []
        columns.append(
            Column(
                period.label,
                form.format(value),
                x=round(slot * (position + 0.5) - width / 2, 2),
                width=round(width, 2),
                segments=_stacked([*parts, value - sum(parts)], share(value, top)),
            )
        )
    return Columns(form.format(top), columns)


def _stacked(parts: Sequence[float], height: float) -> list[Segment]:
    segments, y = [], 100.0
    for series, part in enumerate(parts):
        if part > 0:
            y -= (own := height * part / sum(parts))
            segments.append(Segment(series, round(y, 2), round(own, 2)))
    return segments


def share(value: float, whole: float) -> float:
    """What is more than nothing stays visible."""
    return round(min(max(100 * value / whole, 1.5), 100), 2) if value > 0 and whole > 0 else 0


def ceiling(value: float) -> float:
    """The next round number."""
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value)
