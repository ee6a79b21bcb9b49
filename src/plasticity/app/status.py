"""What is installed, in force, waiting and spent. It imports no backend, to stay fast."""

from pathlib import Path

import msgspec

from plasticity.domain import budget
from plasticity.domain.settings import ModelSettings
from plasticity.store import INSTALLED, MODEL_PROBLEM, SWEPT_AT, Store


class ModelStatus(msgspec.Struct):
    enabled: bool
    backend: str
    name: str
    spent_week: float
    spent_total: float
    calls_week: int
    run_cap: float
    week_cap: float
    caps_await_consent: bool
    """The settings have higher caps than the owner agreed to."""
    given_up: int
    problem: str


class Status(msgspec.Struct):
    installed: bool
    learnings: int
    drafts: int
    proposals: int
    always_on: dict[str, int]
    sessions: int
    tool_calls: int
    last_sweep: int | None
    lessons: int
    model: ModelStatus
    machine: str
    home: Path
    state: Path


def status(store: Store) -> Status:
    learnings = [approved.learning for approved in store.in_force()]
    drafts = sum(learning.level == "draft" for learning in learnings)
    return Status(
        installed=store.db.get(INSTALLED),
        learnings=len(learnings) - drafts,
        drafts=drafts,
        proposals=store.proposals.count(),
        always_on={"used": budget.used(learnings), "limit": budget.LIMIT},
        sessions=store.sessions.count(),
        tool_calls=store.lean_log.calls(),
        last_sweep=store.db.get(SWEPT_AT) or None,
        lessons=store.lessons.count(),
        model=model_status(store),
        machine=store.machine,
        home=store.paths.home,
        state=store.paths.state,
    )


def model_status(store: Store) -> ModelStatus:
    settings, spend = store.config[ModelSettings], store.spend
    consent, week = spend.consent(settings), spend.week(store.now())
    caps = consent or settings
    return ModelStatus(
        enabled=bool(consent),
        backend=settings.backend.lower(),
        name=settings.name,
        spent_week=round(week.dollars, 6),
        spent_total=round(spend.since().dollars, 6),
        calls_week=week.calls,
        run_cap=caps.run_cap,
        week_cap=caps.week_cap,
        caps_await_consent=(caps.run_cap, caps.week_cap) != (settings.run_cap, settings.week_cap),
        given_up=store.extractions.given_up(),
        problem=store.db.get(MODEL_PROBLEM),
    )
