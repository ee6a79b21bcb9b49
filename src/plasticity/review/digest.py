"""The digest: at most 15 themed cards over the queue, best first."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from plasticity.domain import budget, describe, sha256
from plasticity.domain.health import Check
from plasticity.domain.proposal import (
    FROM_LEARN,
    Proposal,
)
from plasticity.domain.settings import ModelSettings
from plasticity.llm.model import price_of
from plasticity.review.items import Item, present
from plasticity.review.queue import Queue, refresh
from plasticity.store import DOUBTFUL, DigestInsight, DigestTrial, Store
from plasticity.store.runs import Runs

CARD_LIMIT = 15
_AUTOMATIC_PER_CARD = 5  # What the owner brought, such as an import, is never cut.
_AUTOMATIC_SOURCES = (FROM_LEARN, "evolve", "dream", "refine", "promote")


@dataclass(frozen=True)
class Card:
    id: str
    title: str
    items: list[Item]


@dataclass(frozen=True)
class Doubtful:
    """The candidates that are not worth a card yet."""

    count: int = 0
    sessions: int = 0
    """Those that a model could read, if none is on."""
    dollars: float = 0

    @property
    def sentence(self) -> str:
        if not self.count:
            return ""
        waits = f"Waiting for more evidence: {describe.count(self.count, 'doubtful candidate')}."
        if not self.sessions:
            return f"{waits} See them with: plasticity candidates"
        return (
            f"{waits} A model would read {describe.count(self.sessions, 'session')} for about "
            f"${max(self.dollars, 0.01):.2f}, and find more: plasticity model on"
        )


def _doubtful(store: Store) -> Doubtful:
    settings, waiting = store.config[ModelSettings], store.db.get(DOUBTFUL)
    if not waiting or store.spend.consent(settings):
        return Doubtful(waiting)
    read = {number for number, state in store.extractions.all().items() if state.size >= 0}
    unread = sum(bool(s.owner_turns) and s.number not in read for s in store.sessions.all())
    return Doubtful(waiting, unread, round(unread * price_of(settings).session, 4))


@dataclass(frozen=True)
class Digest:
    id: str
    cards: list[Card]
    deferred: list[Item]
    waiting: int
    """Pending proposals that did not make it onto a card."""
    budget_used: int
    problems: list[str]
    trials: Sequence[DigestTrial] = ()
    """Learnings whose effect a trial could settle soon."""
    doubtful: Doubtful = field(default_factory=Doubtful)

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "cards": [
                {"id": c.id, "title": c.title, "proposals": [item.summary() for item in c.items]}
                for c in self.cards
            ],
            "deferred": [item.summary() for item in self.deferred],
            "waiting": self.waiting,
            "doubtful": vars(self.doubtful),
            "always_on": {"used": self.budget_used, "limit": budget.LIMIT},
            "problems": self.problems,
            "trials": list(self.trials),
        }


def week_of(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%G-W%V")


def build_digest(store: Store, queue: Queue | None = None) -> Digest:
    """Over `queue`, or else over the queue once it has been refreshed."""
    current = queue or refresh(store)
    pending = [proposal for proposal in current.proposals if proposal.status == "pending"]
    deferred = [proposal for proposal in current.proposals if proposal.status == "deferred"]
    staged = {saved.proposal: saved for saved in store.proposals.staged()}
    themes = _cards(pending, staged)
    shown = [proposal for proposals in themes.values() for proposal in proposals]
    items = {
        item.proposal.key: dataclasses.replace(item, staged=staged.get(item.proposal.id))
        for item in present(store, shown + deferred)
    }
    # Again, as a backtest may demote.
    themes = _cards([items[proposal.key].proposal for proposal in shown], staged)
    return Digest(
        id=week_of(store.now()),
        cards=[
            Card(
                f"card-{sha256(title)[:6]}", title, [items[proposal.key] for proposal in proposals]
            )
            for title, proposals in themes.items()
        ],
        deferred=[items[proposal.key] for proposal in deferred],
        waiting=len(pending) - sum(map(len, themes.values())),
        budget_used=budget.used(approved.learning for approved in store.learnings.all()),
        problems=current.problems,
        trials=[trial for feature in store.features() for trial in feature.trials(store)],
        doubtful=_doubtful(store),
    )


def _worth(proposal: Proposal) -> float:
    """Recurrence across sessions counts most, then what it has cost."""
    recurrence = max(proposal.sessions, 1) * (1 + math.log1p(proposal.cost))
    return proposal.confidence * recurrence * (1 if proposal.advice == "approve" else 0.5)


def _cards(pending: list[Proposal], staged: Collection[str]) -> dict[str, list[Proposal]]:
    """The best themes. What has a staged decision and is on none of them gets the last card."""

    def left_out(themes: dict[str, list[Proposal]]) -> list[Proposal]:
        shown = {proposal.id for proposals in themes.values() for proposal in proposals}
        return [p for p in pending if p.id in staged and p.id not in shown]

    if not left_out(themes := _best_themes(pending, CARD_LIMIT)):
        return themes
    themes = _best_themes(pending, CARD_LIMIT - 1)
    return themes | {"Decided, and not yet applied": left_out(themes)}


def _best_themes(pending: list[Proposal], limit: int) -> dict[str, list[Proposal]]:
    themes: defaultdict[str, list[Proposal]] = defaultdict(list)
    for proposal in sorted(pending, key=lambda proposal: (-_worth(proposal), proposal.id)):
        card = themes[proposal.theme or proposal.source.capitalize()]
        if proposal.source not in _AUTOMATIC_SOURCES or len(card) < _AUTOMATIC_PER_CARD:
            card.append(proposal)
    # The best item leads, and the others add less and less, so that a heap cannot outrank it.
    worth = {t: sum(_worth(p) / 4**n for n, p in enumerate(c[:5])) for t, c in themes.items()}
    return {title: themes[title] for title in sorted(worth, key=lambda t: -worth[t])[:limit]}


@dataclass(frozen=True)
class Recap:
    """What is shown beside the cards, as nobody reads a scheduled job's own output."""

    findings: list[DigestInsight]
    """Of the last 7 days."""
    unwell: list[Check]
    """What warned or failed when the doctor last ran, failures first."""


def recap(store: Store) -> Recap:
    checks = Runs(store).last_checks()
    # A new or edited file is a card already.
    unwell = [c for c in checks if c.status in ("fail", "warn") and c.id != "learning-files"]
    unwell.sort(key=lambda check: check.status != "fail")
    return Recap([found for f in store.features() for found in f.insights(store)], unwell)
