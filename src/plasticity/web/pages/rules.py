"""The rules page: which lines of the instruction files are broken, and how that has gone."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, abort, request

from plasticity.app import rules
from plasticity.rules.instructions.report import Report, Row
from plasticity.store import DAY
from plasticity.web.visit import open_store, page, share

blueprint = Blueprint("rules", __name__)

_MOST_COLUMNS = 26
_FEWEST_COLUMNS = 8


class ChartBar(NamedTuple):
    """One period. Heights and places are in percent."""

    start: int
    broken: int
    chances: int
    x: float
    width: float
    height: float
    broken_height: float


class Timeline(NamedTuple):
    """The periods that every rule's chart shares, so that they can be compared."""

    start: int
    step: int
    columns: int

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Timeline":
        hits = [row.history.hits for row in rows]
        times = [at for h in hits for held in (h.broken, h.kept, h.stopped) for at in held.values()]
        last = max(times, default=0) // DAY + 1
        days = last - min(filter(None, times), default=0) // DAY
        step = 1 if days <= _MOST_COLUMNS else 7 * -(-days // (7 * _MOST_COLUMNS))
        columns = max(-(-days // step), _FEWEST_COLUMNS)
        return cls((last - columns * step) * DAY, step * DAY, columns)

    @property
    def end(self) -> int:
        return self.start + self.step * self.columns

    @property
    def unit(self) -> str:
        return {1: "day", 7: "week"}.get(self.step // DAY, f"{self.step // DAY // 7} weeks")

    def x(self, moment: int) -> float:
        return min(max(share(moment - self.start, self.end - self.start), 0), 99.5)

    def bars(self, row: Row) -> list[ChartBar]:
        starts = range(self.start, self.end, self.step)
        rates = {start: row.history.hits.rate(start, start + self.step) for start in starts}
        top, slot = max(rate.chances for rate in rates.values()), 100 / self.columns
        return [
            ChartBar(
                start,
                rate.broken,
                rate.chances,
                round(self.x(start) + slot * 0.12, 2),
                round(slot * 0.76, 2),
                max(share(rate.chances, top), 4),
                max(share(rate.broken, top), 4) if rate.broken else 0,
            )
            for start, rate in rates.items()
            if rate.chances
        ]


def _report() -> Report:
    store, chosen = open_store(), request.args.get("project", "")
    folder = next((p.folder for p in rules.projects(store) if p.id == chosen), "")
    if chosen and not folder:
        abort(404, "That project has no folder on this machine.")
    return rules.rules_report(store, folder=folder) if folder else rules.nearest_report(store)


@blueprint.get("/rules")
def show() -> str:
    report = _report()
    values = {"timeline": Timeline.of(report.rows), "projects": rules.projects(open_store())}
    return page("rules", report=report, **values)


@blueprint.post("/rules/enforce")
def enforce() -> dict[str, int]:
    """It only queues them. The owner decides on the digest."""
    return {"queued": len(rules.enforce(_report()))}
