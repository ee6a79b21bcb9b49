"""When each unattended job is due. Times are local, so they follow the clock changes."""

from datetime import datetime, timedelta
from typing import Literal

from plasticity.domain.settings import ScheduleSettings

Job = Literal["sweep", "rotate", "weekly"]
JOBS: tuple[Job, ...] = ("sweep", "rotate", "weekly")


def next_time(job: Job, after: int, schedule: ScheduleSettings) -> int:
    """The job's first time later than `after`."""
    if job == "sweep":
        period = schedule.sweep_minutes * 60
        return (after // period + 1) * period
    at = schedule.rotate_time if job == "rotate" else schedule.weekly_time
    moment = datetime.combine(datetime.fromtimestamp(after), at)
    while moment.timestamp() <= after or (job == "weekly" and moment.weekday() != schedule.weekday):
        moment += timedelta(days=1)
    return int(moment.timestamp())
