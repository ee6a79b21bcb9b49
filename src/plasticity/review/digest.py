"""The digest: at most 15 themed cards over the queue, best first."""

import dataclasses
import difflib
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from plasticity.domain import budget, describe, sha256
from plasticity.domain.backtest import Backtest
from plasticity.domain.health import Check
from plasticity.domain.learning import Learning, Trigger, as_written
from plasticity.domain.proposal import (
    Change,
    Decision,
    FileChange,
    LearningChange,
    Move,
    Proposal,
    Swap,
)
from plasticity.domain.settings import ModelSettings
from plasticity.learn.proposals import DOUBTFUL, SOURCE, LearnData
from plasticity.llm.model import price_of
from plasticity.review.checks import Checker, trigger_fault
from plasticity.review.dead_triggers import dead_parts
from plasticity.review.queue import Queue, refresh
from plasticity.rules.backtest import backtest
from plasticity.store import DigestInsight, DigestTrial, Store, files
from plasticity.store.journal import Entry
from plasticity.store.runs import Runs


def diff(store: Store, proposal: Proposal) -> str:
    """Empty for one new learning, whose text and trigger say it all."""
    if proposal.kind == "add" and len(proposal.changes) == 1 and proposal.learning:
        return ""
    retired = {c.before for c in proposal.changes if isinstance(c, LearningChange) and not c.after}
    parts = (
        f"keep a copy in {change.path}"
        if isinstance(change, FileChange) and change.after and sha256(change.after) in retired
        else _diff(store, change, context=0 if proposal.kind == "grow" else 3)
        for change in proposal.changes
    )
    return "\n".join(filter(None, parts))


def reversal(entry: Entry) -> str:
    """What undoing a journal entry would change."""
    parts = []
    for step in (step.reversed() for step in entry.steps):
        if step.move_to:
            parts.append(_moving(step.path, step.move_to))
        elif step.copies:
            parts.append(f"replace {step.path}\n   with {step.copies[1]}")
        elif step.learning:
            old, new = (
                approved.source if approved else None
                for approved in (step.approved_before, step.approved_after)
            )
            parts.append(unified(f"{step.learning}.md", old, new))
        else:
            parts.append(unified(step.path, _text(step.before), _text(step.after)))
    return "\n".join(parts)


def unified(name: str, before: str | None, after: str | None, context: int = 3) -> str:
    old, new = ((text or "").splitlines() for text in (before, after))
    old_name, new_name = ("(none)" if text is None else name for text in (before, after))
    return "\n".join(difflib.unified_diff(old, new, old_name, new_name, n=context, lineterm=""))


def _diff(store: Store, change: Change, context: int) -> str:
    if isinstance(change, Move):
        return _moving(change.path, change.to)
    if isinstance(change, Swap):  # Its text may hold secrets.
        return f"replace {change.path}\n   with {change.new}"
    if isinstance(change, FileChange):
        return unified(change.path, _text(files.read_bytes(Path(change.path))), change.after)
    # Against the approved text, as the file may already hold the edit.
    current = store.learnings.find(change.id)
    return unified(f"{change.id}.md", current.source if current else None, change.after, context)


def _moving(path: str, to: str) -> str:
    return f"move {path}\n  to {to}"


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")


CARD_LIMIT = 15
_AUTOMATIC_PER_CARD = 5  # What the owner brought, such as an import, is never cut.
_AUTOMATIC_SOURCES = (SOURCE, "evolve", "dream", "refine", "promote")


@dataclass(frozen=True)
class Item:
    """A proposal with all that is shown beside it."""

    proposal: Proposal
    trigger: str
    scope: str
    warnings: list[str]
    diff: str
    backtest: Backtest | None = None
    """None if it puts no learning in force."""
    machines: Sequence[str] = ()
    """Where it was seen, unless that was only here."""
    staged: Decision | None = None
    """The decision that waits to be applied. Only a digest's items have it."""

    @property
    def shows_backtest(self) -> bool:
        """Not if it is only always on: that loads in every session, and loading is not firing."""
        learning = self.proposal.learning
        return bool(self.backtest and learning and learning.when != Trigger(always=True))

    @property
    def unchecked(self) -> str:
        """Why it only reminds."""
        reason, learning = self.proposal.unchecked, self.proposal.learning
        if not reason or not learning or learning.when.can_stop or self.proposal.edited:
            return ""
        return f"No check was made, so it only reminds: {reason}."

    def summary(self) -> dict[str, Any]:
        proposal, learning = self.proposal, self.proposal.learning
        shown = ("hash", "advice", "reason", "sessions", "evidence")
        return {
            **proposal.summary(),
            **{name: getattr(proposal, name) for name in shown},
            "when": as_written(learning.when) if learning else {},
            "explained": describe.explained(learning) if learning else {},
            "unchecked": self.unchecked,
            "prevents": as_written(learning.prevents) if learning else {},
            "action": learning.action if learning else None,
            "scope": learning.scope if learning else None,
            "choices": list(proposal.choices),
            "staged": self.staged and self.staged.verdict,
            "warnings": self.warnings,
            "diff": self.diff,
            "backtest": self.backtest and self.backtest.summary(),
        }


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


def present(store: Store, proposals: Sequence[Proposal], replay: bool = True) -> list[Item]:
    """Prepare proposals to be shown, whether or not they are in the queue."""
    checker, names, items = Checker(store), store.sessions.project_names(), []
    learnings = [found for found in map(_subject, proposals) if found and replay]
    results = iter(backtest(store, learnings))
    for proposal in proposals:
        learning = _subject(proposal)
        trigger = describe.trigger(learning) if learning else ""
        scope = describe.scope(learning, names) if learning else ""
        result, warnings = next(results, None) if learning else None, checker.warnings(proposal)
        if learning and proposal.kind != "retire" and (fault := trigger_fault(learning.when)):
            proposal = replace(proposal, advice="reject", reason=fault)
        elif learning and any(dead_parts(learning)):
            proposal = replace(proposal, advice="reject")
        elif learning and result and learning.action != "remind" and result.mostly_succeeded:
            proposal = _with_weaker_advice(proposal)
            warnings.append("This guard would mostly have stopped calls that succeeded.")
        elif result and result.always_kept and proposal.source == SOURCE:
            reason = f"{proposal.reason} But the agent already keeps it."
            proposal = replace(proposal, advice="ask", reason=reason)
        if overflow := checker.overflow(proposal):
            warnings.insert(0, overflow)
        if (
            proposal.advice == "approve"
            and warnings
            and (overflow or any(checker.doubts(proposal)))
        ):
            proposal = replace(proposal, advice="ask")
        seen = {sighting.machine for sighting in proposal.evidence if sighting.machine}
        machines = sorted(seen) if seen - {store.machine} else []
        changes = diff(store, proposal)
        items.append(Item(proposal, trigger, scope, warnings, changes, result, machines))
        if not overflow:
            checker.accept(proposal)
    return items


def _subject(proposal: Proposal) -> Learning | None:
    """The learning that it is about. One that a grown file only absorbs is not."""
    grows_file = proposal.kind == "grow" and any(
        isinstance(c, FileChange) for c in proposal.changes
    )
    return None if grows_file else proposal.learning


def _with_weaker_advice(proposal: Proposal) -> Proposal:
    """A guard against an error is wrong if the command works, but the owner may still ban it."""
    if LearnData.of(proposal).kind == "gotcha":
        return replace(proposal, advice="reject", reason=f"{proposal.reason} But it usually works.")
    return replace(proposal, advice="ask") if proposal.advice == "approve" else proposal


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
