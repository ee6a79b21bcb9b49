"""The model's part of `status`. It imports no backend, so that `status` stays fast."""

import msgspec

from plasticity.domain.settings import ModelSettings
from plasticity.store.extractions import ATTEMPTS, Extractions
from plasticity.store.meta import MODEL_PROBLEM
from plasticity.store.spend import Spend
from plasticity.store.store import Store


class Status(msgspec.Struct):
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

    def lines(self) -> list[str]:
        model = f"{self.name} ({self.backend})" if self.enabled else "off; see: plasticity model on"
        lines = [
            f"Model       {model}",
            f"Spent       ${self.spent_week:.4f} of ${self.week_cap:g} in seven days, in "
            f"{self.calls_week:,} calls; ${self.spent_total:.4f} in all",
        ]
        notes = [self.problem]
        if self.caps_await_consent:
            notes.append("To confirm the higher caps in your settings: plasticity model on")
        if self.given_up:
            notes.append(
                f"Sessions that failed {ATTEMPTS} times: {self.given_up:,}. "
                "To try them again: plasticity backfill --retry"
            )
        return lines + [f"            {note}" for note in notes if note and self.enabled]


def status(store: Store) -> Status:
    settings, spend = store.config[ModelSettings], Spend(store.db)
    consent, week = spend.consent(settings), spend.week(store.now())
    caps = consent or settings
    return Status(
        enabled=bool(consent),
        backend=settings.backend.lower(),
        name=settings.name,
        spent_week=round(week.dollars, 6),
        spent_total=round(spend.since().dollars, 6),
        calls_week=week.calls,
        run_cap=caps.run_cap,
        week_cap=caps.week_cap,
        caps_await_consent=(caps.run_cap, caps.week_cap) != (settings.run_cap, settings.week_cap),
        given_up=Extractions(store.db).given_up(),
        problem=store.db.get(MODEL_PROBLEM),
    )
