"""Stages, carries out and takes back the owner's decisions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from plasticity.app.owner import Channel
from plasticity.domain import PlasticityError, budget
from plasticity.domain.proposal import Decision, LearningChange, Proposal
from plasticity.install.repair import TO_FIX, hook_problems
from plasticity.review import apply as applying
from plasticity.review import decisions
from plasticity.review.apply import Outcome
from plasticity.review.items import Item, present
from plasticity.safety.redact import redact
from plasticity.store import Store
from plasticity.store.backups import Backups
from plasticity.store.erase import PastTexts
from plasticity.store.journal import Entry


@dataclass
class Receipt:
    """What one action changed, kept so that all of it can be taken back."""

    outcome: Outcome
    entries: list[Entry]
    taken_back: bool = False

    @property
    def can_undo(self) -> bool:
        return not self.taken_back and bool(self.entries)


def approved_items(
    store: Store, made: Iterable[Decision], edits: Mapping[str, Proposal] | None = None
) -> list[Item]:
    """What these decisions would put in force, each in the form that was picked.

    `edits` holds, by id, the proposals as reworded by edits that are not saved yet.
    """
    picked = [
        decisions.chosen((edits or {}).get(d.proposal) or store.proposals.get(d.proposal), d.choice)
        for d in made
        if d.verdict == "approve"
    ]
    return present(store, picked)


def in_staged_forms(store: Store, made: Iterable[Decision]) -> list[Decision]:
    """An approval that names no form takes the one that the owner staged."""
    staged = {replace(saved, choice=""): saved for saved in store.proposals.staged()}
    return [staged.get(decision, decision) for decision in made]


def budget_after(store: Store, made: Iterable[Decision] = ()) -> int:
    """The size of the always-on block if these decisions were applied."""
    learnings = {approved.learning.id: approved.learning for approved in store.learnings.all()}
    for decision in made:
        proposal = store.proposals.find(decision.proposal)
        if decision.verdict != "approve" or not proposal or not proposal.has_hash(decision.hash):
            continue
        for change in proposal.choices.get(decision.choice, proposal.changes):
            if isinstance(change, LearningChange):
                learnings.pop(change.id, None)
                learnings |= {change.id: change.learning} if change.learning else {}
    return budget.used(learnings.values())


def stage(store: Store, made: Iterable[Decision]) -> None:
    """Save decisions for the owner to confirm. Anyone may."""
    for decision in made:
        store.proposals.stage(decision)


def decide(store: Store, made: Iterable[Decision], channel: Channel) -> Outcome:
    """Carry out decisions on proposals in the queue."""
    channel.require_owner()
    return _followed_up(store, decisions.decide(store, made, channel.name))


def apply(store: Store, proposals: Sequence[Proposal], channel: Channel) -> Outcome:
    """Apply changes that the owner made and has just been shown, which were never queued."""
    channel.require_owner()
    return _followed_up(store, applying.apply(store, proposals, channel.name))


def _followed_up(store: Store, outcome: Outcome) -> Outcome:
    """Erase a retired secret, and report an approval that no hook delivers."""
    retired = (proposal for proposal in outcome.applied if proposal.kind == "retire")
    if names := {p.id for p in retired if p.source == "owner" and redact(p.text) != p.text}:
        with store.lock():
            PastTexts(store.db).erase(names)
            store.db.empty_log()
            Backups(store.paths).renew(store.db, store.now())
        outcome.notes.append("It may have held a secret, so no copy is kept, and undo cannot help.")
    if any(proposal.learning for proposal in outcome.applied):
        problems = hook_problems(store)
        outcome.notes += [f"Approved, but not in force: {why}. {TO_FIX}" for why in problems]
    return outcome


def last_change(store: Store) -> list[Entry]:
    """What `undo` would take back."""
    if entries := applying.last_decided(store):
        return entries
    raise PlasticityError("There is nothing to undo.")


def undo(store: Store, shown: Sequence[Entry], channel: Channel) -> Outcome:
    channel.require_owner()
    return applying.undo(store, shown)


def receipt_for(store: Store, outcome: Outcome) -> Receipt:
    """Call it under the lock that the change was made under."""
    return Receipt(outcome, applying.last_decided(store) if outcome.decided else [])


def take_back(store: Store, receipt: Receipt, channel: Channel) -> Outcome:
    outcome = undo(store, receipt.entries, channel)
    receipt.taken_back = True
    return outcome
