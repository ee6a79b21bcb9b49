"""Runs whatever is due. It is all that a scheduler or the hook ever starts."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from plasticity.domain.errors import PlasticityError
from plasticity.jobs.archive import archive_ended
from plasticity.jobs.model_sweep import model_sweep
from plasticity.jobs.rotate import rotate
from plasticity.jobs.sweep import sweep
from plasticity.jobs.weekly import Doctor, explain, run_weekly
from plasticity.learn.budgeted import budgeted_model
from plasticity.store import backups, logs
from plasticity.store.runs import Job, Runs
from plasticity.store.store import PATH, Store


def upkeep(store: Store, doctor: Doctor) -> dict[Job, str]:
    """Returns the jobs that ran, each with its problem, if it had one."""
    jobs: dict[Job, Callable[[], str]] = {
        "sweep": lambda: _sweep(store),
        "rotate": lambda: " ".join(rotate(store).problems[:1]),
        "weekly": lambda: run_weekly(store, doctor).problem,
    }
    runs, ran = Runs(store), dict[Job, str]()
    with _next_in_line(store, "upkeep") as ours:
        if not ours:
            return ran
        with store.lock():  # Or an `init` in progress would look like it.
            if backups.database_was_lost(store):  # Copies of the empty one would oust the good.
                raise PlasticityError(f"{backups.LOST} Run: {backups.AFTER_LOSS}")
        failing = _failing(runs)
        archive_ended(store)
        for job, run in jobs.items():
            if runs.due(job) <= store.now():
                try:
                    ran[job] = run()
                except Exception as error:  # Nobody is watching, and the other jobs may work.
                    ran[job] = explain(error)
                runs.record(job, ran[job])
                logs.add(store.paths.logs / "jobs.log", store.now(), job, ran[job] or "done")
        if "rotate" in ran and "weekly" not in ran:
            doctor(store)
        # Only what is new, or the same notice would open a session every day.
        if broken := _failing(runs) - failing:
            names = ", ".join(sorted(broken))
            store.notify("doctor", f"these checks now fail: {names}. Run: plasticity doctor")
        runs.tell_hook()
    return ran


def after_session(store: Store) -> int:
    """Archive the sessions that have ended. Returns the number of files."""
    with _next_in_line(store, "ended") as ours:
        return archive_ended(store) if ours else 0


def borrow_path(store: Store) -> None:
    """Add the PATH that `init` had, where `claude` and the programs that it needs were found."""
    folders = [*os.get_exec_path(), *store.db.get(PATH).split(os.pathsep)]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))


@contextmanager
def _next_in_line(store: Store, name: str) -> Iterator[bool]:
    """Wait for the running job, unless a process that will do the same work already does."""
    waiting = FileLock(store.paths.state / f"waiting-{name}.lock", mode=0o600)
    try:
        waiting.acquire(blocking=False)
    except Timeout:
        yield False
        return
    with store.lock("jobs"):
        waiting.release()
        yield True


def _sweep(store: Store) -> str:
    sweep(store)
    model_sweep(store, budgeted_model(store))
    return ""


def _failing(runs: Runs) -> set[str]:
    return {check.id for check in runs.last_checks() if check.status == "fail"}
