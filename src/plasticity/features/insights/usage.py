"""Adds up sessions, calls, corrections and costs over time."""

from bisect import bisect_right
from calendar import timegm
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta

from plasticity.features.insights.activity import Activity, Calls
from plasticity.features.insights.figures import Period, RecurringError, Usage, Use
from plasticity.store.spend import Spend
from plasticity.store.store import DAY, Store

_ROWS = 12
_MONTHS = 36
_NOT_AN_ERROR = ("rejected by the owner", "(no output)", "Sibling tool call", "Cancelled: parallel")


def usage(store: Store, days: int | None = None) -> Usage:
    """Of the last `days`, or of all history. Days are in UTC, as the rollups are."""
    since = max(store.now() // DAY - days + 1, 0) * DAY if days else 0
    store.firings.collect()
    activity = Activity(store.db, since)
    sessions = [each for each in store.sessions.all() if each.ended >= since]
    daily, injected = activity.daily(), activity.injected()
    names = store.sessions.project_names() | {"global": "(no project)"}
    spent = [(day * DAY, dollars) for day, _, dollars in Spend(store.db).by_day(since - 1)]

    moments = [each.started for each in sessions] + [row[0] for row in daily]
    moments += [at for at, _ in injected] + [at for at, _ in spent]
    unit, periods, period_of = _calendar([min(max(at, since), store.now()) for at in moments if at])
    for session in sessions:
        period = period_of(session.started)
        period.sessions += 1
        period.steered += session.owner_turns > 0
        period.corrections += session.corrections
        period.split["sessions_by_project"][names.get(session.project, session.project)] += 1
        period.split["sessions_by_machine"][session.machine] += 1
    for at, project, machine, calls, errors in daily:
        period = period_of(at)
        period.calls += calls
        period.errors += errors
        period.split["calls_by_project"][names.get(project, project)] += calls
        period.split["calls_by_machine"][machine] += calls
    for at, characters in injected:
        period_of(at).injected += characters
    for at, dollars in spent:
        period_of(at).spend += dollars

    by_project = [c._replace(name=names.get(c.name, c.name)) for c in activity.calls("project")]
    recurring = [
        RecurringError(each.signature, each.where, each.errors, each.sessions, each.millis // 1000)
        for each in activity.failures()
        if each.sessions > 1 and not each.signature.startswith(_NOT_AN_ERROR)
    ]
    return Usage(
        unit=unit,
        periods=periods,
        projects=_uses(by_project, (names.get(each.project, each.project) for each in sessions)),
        machines=_uses(activity.calls("machine"), (each.machine for each in sessions)),
        subagents=_uses(activity.calls("agent_type")),
        tools=_uses(activity.calls("tool")),
        commands=_uses(activity.calls("program")),
        errors=sorted(recurring, key=lambda each: (-each.sessions, -each.times))[:_ROWS],
        injected_sessions=len(injected),
    )


def _uses(rows: Iterable[Calls], sessions: Iterable[str] = ()) -> list[Use]:
    """Most used first. Rows of one name are added up, and those without a name are left out."""
    counts, groups = Counter(sessions), defaultdict[str, list[Calls]](list)
    for row in rows:
        groups[row.name].append(row)
    uses = [
        Use(
            name,
            calls=sum(row.calls for row in groups[name]),
            errors=sum(row.errors for row in groups[name]),
            seconds=sum(row.millis for row in groups[name]) // 1000,
            sessions=counts[name],
        )
        for name in {*groups, *counts} - {""}
    ]
    return sorted(uses, key=lambda each: (-each.calls, each.name))


def _calendar(moments: list[int]) -> tuple[str, list[Period], Callable[[int], Period]]:
    """The unit, periods without gaps that cover `moments`, and a way to find a moment's period."""
    first, last = _date(min(moments, default=0)), _date(max(moments, default=0))
    first = max(first, last - timedelta(days=31 * _MONTHS))  # Anything older joins the first.
    span = (last - first).days
    days = [first + timedelta(days=n) for n in range(span + 1)]
    if span <= 31:
        unit, starts = "day", days
    elif span <= 30 * 7:
        unit, starts = "week", sorted({day - timedelta(days=day.weekday()) for day in days})
    else:
        unit, starts = "month", sorted({day.replace(day=1) for day in days})
    periods = [
        Period(day.isoformat(), f"{day:%b %Y}" if unit == "month" else f"{day.day} {day:%b}")
        for day in starts
    ]

    edges = [timegm(day.timetuple()) for day in starts]

    def period_of(moment: int) -> Period:
        return periods[max(bisect_right(edges, moment) - 1, 0)]

    return unit, periods if moments else [], period_of


def _date(moment: int) -> date:
    return datetime.fromtimestamp(moment, UTC).date()
