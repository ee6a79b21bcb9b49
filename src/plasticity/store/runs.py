"""When the unattended jobs last ran and are next due, and what the doctor last found."""

from typing import NamedTuple

from plasticity.domain.health import Check
from plasticity.domain.settings import ScheduleSettings
from plasticity.domain.timetable import JOBS, Job, next_time
from plasticity.store import files
from plasticity.store.database import Table
from plasticity.store.meta import SCHEDULED_AT, SWEPT_AT, MetaKey
from plasticity.store.store import DAY, Store

SESSION_START = "session start"
"""What stands in for a scheduler where there is none."""
_SCHEDULER = MetaKey("scheduler", "")
_CHECKS = MetaKey[list[Check]]("checks", [], list[Check])


class Run(NamedTuple):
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

    def last(self, job: Job) -> Run:
        row = self.db.execute("SELECT at, problem FROM runs WHERE job = ?", (job,)).fetchone()
        run = Run(*row or ())
        # A sweep by hand counts too.
        swept = self.db.get(SWEPT_AT) if job == "sweep" else 0
        return Run(swept) if swept > run.at else run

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
