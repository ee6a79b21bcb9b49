"""The insights page. Its charts are in percent, so that they fit any width without a script."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, request

from plasticity.features.impact.verdicts import headline, impact
from plasticity.features.insights.report import insights
from plasticity.features.insights.usage import Period, duration
from plasticity.web.visit import ceiling, open_store, page, share

blueprint = Blueprint("insights", __name__)

_RANGES = {7: "7 days", 30: "30 days", 90: "90 days", 0: "All time"}
SERIES = 4  # With a colour each. The rest share one more.


class Segment(NamedTuple):
    series: int
    y: float
    height: float


class Column(NamedTuple):
    label: str
    shown: str
    x: float
    width: float
    segments: list[Segment]


class Tick(NamedTuple):
    label: str
    x: float
    anchor: str


class Columns(NamedTuple):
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
        x = round(slot * (position + 0.5) - width / 2, 2)
        segments = _stacked([*parts, value - sum(parts)], share(value, top))
        columns.append(Column(period.label, form.format(value), x, round(width, 2), segments))
    return Columns(form.format(top), columns)


def _stacked(parts: Sequence[float], height: float) -> list[Segment]:
    segments, y = [], 100.0
    for series, part in enumerate(parts):
        if part > 0:
            y -= (own := height * part / sum(parts))
            segments.append(Segment(series, round(y, 2), round(own, 2)))
    return segments


@blueprint.get("/insights")
def show() -> str:
    days = request.args.get("days", 0, type=int)
    days = days if days in _RANGES else 0
    by = "machine" if request.args.get("by") == "machine" else "project"
    store = open_store()
    found, impacts = insights(store, days), impact(store)
    values = {"insights": found, "days": days, "ranges": _RANGES, "by": by}
    values |= {"impacts": impacts, "effect": headline(impacts)}
    return page("insights", columns=over_time, duration=duration, SERIES=SERIES, **values)
