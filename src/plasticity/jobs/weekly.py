"""The weekly job: every source of proposals in turn, then the digest."""

import sqlite3
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from plasticity.domain.describe import count
from plasticity.domain.errors import PlasticityError
from plasticity.domain.health import Check
from plasticity.domain.proposal import Proposal
from plasticity.domain.settings import ModelSettings
from plasticity.features import WeeklyStage, installed
from plasticity.jobs.model_sweep import model_sweep
from plasticity.jobs.sweep import sweep
from plasticity.learn.budgeted import budgeted_model
from plasticity.learn.proposals import SOURCE as LEARN
from plasticity.learn.proposals import learn
from plasticity.llm.model import Model
from plasticity.review.digest import build_digest, week_of
from plasticity.safety.redact import redact
from plasticity.store.runs import Runs
from plasticity.store.spend import Spend
from plasticity.store.store import Store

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
    return sorted([WeeklyStage("Learn", 0, learn), *stages], key=lambda stage: stage.order)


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
    spend = Spend(store.db)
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
    if sources - ({LEARN} if only_local else set()):  # The other machine announces those.
        store.notify("digest", f"digest {week.id} is waiting, with {cards}. Run: plasticity review")
