"""When the unattended jobs are due, by local time, when they last ran, and how they ended."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from plasticity.domain.health import Check
from plasticity.domain.settings import ScheduleSettings
from plasticity.store import DAY, SCHEDULED_AT, SWEPT_AT, Store, files
from plasticity.store.database import MetaKey, Table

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


SESSION_START = "session start"
"""What stands in for a scheduler where there is none."""
_SCHEDULER = MetaKey("scheduler", "")
_CHECKS = MetaKey[list[Check]]("checks", [], list[Check])


class JobRun(NamedTuple):
    at: int = 0
    problem: str = ""


class Runs(Table):
    def __init__(self, store: Store) -> None:
        super().__init__(store.db)
        self._store = store

    @property
    def scheduler(self) -> str:
        """What starts the jobs. Empty if the owner wants no background job."""
        return self.db.get(_SCHEDULER)

    def use(self, scheduler: str) -> None:
        if scheduler and not self.scheduler:
            self.db.set(SCHEDULED_AT, self._store.now())
        self.db.set(_SCHEDULER, scheduler)
        self.tell_hook()

    def last(self, job: Job) -> JobRun:
        row = self.db.execute("SELECT at, problem FROM runs WHERE job = ?", (job,)).fetchone()
        run = JobRun(*row or ())
        # A sweep by hand counts too.
        swept = self.db.get(SWEPT_AT) if job == "sweep" else 0
        return JobRun(swept) if swept > run.at else run

    def record(self, job: Job, problem: str = "") -> None:
        row = (job, self._store.now(), problem)
        self.db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", row)
        self.tell_hook()

    def due(self, job: Job) -> int:
        since, scheduled = self.last(job).at, self.db.get(SCHEDULED_AT)
        if job == "sweep" and not since:
            return scheduled
        # A time in the future came from a wrong clock, and must not hold the job up.
        past = [at for at in (since, scheduled) if 0 < at <= self._store.now()]
        return next_time(job, max(past), self._store.config[ScheduleSettings]) if past else 0

    def tell_hook(self) -> None:
        """The hook starts jobs only while `due` exists, and at session start only past its time."""
        path = self._store.paths.state / "due"
        if not self.scheduler:
            path.unlink(missing_ok=True)
            return
        # A scheduler can be there and never run, as cron often is in a container.
        patience = 0 if self.scheduler == SESSION_START else DAY
        files.replace(path, str(min(map(self.due, JOBS)) + patience))

    def save_checks(self, checks: list[Check]) -> None:
        self.db.set(_CHECKS, checks)

    def last_checks(self) -> list[Check]:
        """From the latest `doctor`, or the daily run of it."""
        return self.db.get(_CHECKS)
