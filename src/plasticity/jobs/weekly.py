"""The unattended jobs: whatever is due, and the weekly one that ends in the digest."""

import os
import sqlite3
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.domain.health import Check
from plasticity.domain.proposal import FROM_LEARN, Proposal
from plasticity.domain.settings import ModelSettings
from plasticity.features import WeeklyStage, installed
from plasticity.jobs.archive import archive_ended
from plasticity.jobs.model_sweep import model_sweep
from plasticity.jobs.rotate import rotate
from plasticity.jobs.sweep import sweep
from plasticity.learn.budgeted import budgeted_model
from plasticity.learn.instructions import newly_broken
from plasticity.learn.proposals import learn
from plasticity.llm.model import Model
from plasticity.review.digest import build_digest, week_of
from plasticity.safety.redact import redact
from plasticity.store import PATH, Store, backups, logs
from plasticity.store.runs import Job, Runs

Doctor = Callable[[Store], list[Check]]


@dataclass
class Stage:
    name: str
    proposals: Sequence[Proposal] = ()
    lines: Sequence[str] = ()
    problem: str = ""


@dataclass
class Week:
    id: str
    stages: list[Stage] = field(default_factory=list)
    cards: int = 0
    spent: float = 0
    cap: float | None = None
    """None while no model is on."""

    @property
    def problem(self) -> str:
        return " ".join(f"{s.name} failed: {s.problem}" for s in self.stages if s.problem)


def weekly_stages() -> list[WeeklyStage]:
    """What runs between the sweep and the doctor, in order."""
    stages = [stage for feature in installed() for stage in feature.weekly]
    return sorted([WeeklyStage("Learn", 0, _learn), *stages], key=lambda stage: stage.order)


def _learn(store: Store, model: Model | None) -> list[Proposal]:
    return [*learn(store, model), *newly_broken(store)]


def run_weekly(store: Store, doctor: Doctor) -> Week:
    """Turn the week's evidence into one digest. A stage that fails does not stop the others."""
    week, model = Week(week_of(store.now())), budgeted_model(store)
    # Or the owner would review, and pay for, the same proposals on each machine.
    only_local = any(feature.proposes_elsewhere(store) for feature in installed())
    planned = [stage for stage in weekly_stages() if stage.local or not only_local]
    stages: dict[str, Callable[[Stage], None]] = {
        "Sweep": partial(_sweep, store, model),
        **{plan.name: partial(_run, store, model, plan) for plan in planned},
        "Health": partial(_health, store, doctor, week),
        "Digest": partial(_digest, store, week, only_local),
    }
    with store.lock("jobs"):
        for name, run in stages.items():
            week.stages.append(stage := Stage(name))
            try:
                run(stage)
            except Exception as error:
                stage.problem = explain(error)
        Runs(store).record("weekly", week.problem)
    spend = store.spend
    consent = spend.consent(store.config[ModelSettings])
    week.spent, week.cap = spend.week(store.now()).dollars, consent.week_cap if consent else None
    return week


def explain(error: Exception) -> str:
    """For a log. The message of a bug could quote a session, so only its kind and place go in."""
    if isinstance(error, (PlasticityError, OSError, sqlite3.Error)):
        return f"{redact(str(error)).rstrip('.')}."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {place.name}, {Path(place.filename).name}:{place.lineno}."


def _sweep(store: Store, model: Model | None, stage: Stage) -> None:
    sessions = sweep(store).sessions
    problem = model_sweep(store, model).problem
    stage.lines = [f"Read {count(sessions, 'new session')}.", *filter(None, [problem])]


def _run(store: Store, model: Model | None, plan: WeeklyStage, stage: Stage) -> None:
    stage.proposals = plan.propose(store, model) if plan.propose else ()
    stage.lines = plan.report(store) if plan.report else ()


def _health(store: Store, doctor: Doctor, week: Week, stage: Stage) -> None:
    Runs(store).record("weekly", week.problem)  # Or the doctor would find this very run overdue.
    stage.lines = [
        f"{check.status} {check.id}: {check.message} Fix: {check.fix}"
        for check in doctor(store)
        if check.status in ("warn", "fail")
    ] or ["No check warns or fails."]


def _digest(store: Store, week: Week, only_local: bool, stage: Stage) -> None:
    digest = build_digest(store)
    week.cards = len(digest.cards)
    sources = {item.proposal.source for card in digest.cards for item in card.items}
    cards = count(week.cards, "card")
    stage.lines = [f"{week.id}: {cards}."]
    if sources - ({FROM_LEARN} if only_local else set()):  # The other machine announces those.
        store.notify("digest", f"digest {week.id} is waiting, with {cards}. Run: plasticity review")


def upkeep(store: Store, doctor: Doctor) -> dict[Job, str]:
    """Returns the jobs that ran, each with its problem, if it had one."""
    jobs: dict[Job, Callable[[], str]] = {
        "sweep": lambda: _both_sweeps(store),
        "rotate": lambda: " ".join(rotate(store).problems[:1]),
        "weekly": lambda: run_weekly(store, doctor).problem,
    }
    runs, ran = Runs(store), dict[Job, str]()
    with _next_in_line(store, "upkeep") as ours:
        if not ours:
            return ran
        backups.refuse_if_lost(store)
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


def _both_sweeps(store: Store) -> str:
    sweep(store)
    model_sweep(store, budgeted_model(store))
    return ""


def _failing(runs: Runs) -> set[str]:
    return {check.id for check in runs.last_checks() if check.status == "fail"}
