"""Keeps upkeep from taking away, in a bulk approval, a learning that protects the owner."""

from typing import get_args

from msgspec.structs import replace

from plasticity.domain.learning import Enforcement, Learning, Level, Only
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.words import split
from plasticity.store import Store, changes
from plasticity.text import negation

UPKEEP = ("dream", "evolve", "promote", "impact")
"""The sources that tidy what is in force."""


def protects(learning: Learning) -> str:
    """What makes it a protection, as a noun, or nothing."""
    if learning.level == "permanent":
        return "a permanent learning"
    if learning.action != "remind" or learning.when.check or learning.when.finish:
        return "a guard"
    return "a prohibition" if negation.forbids(learning.text) else ""


def locked(store: Store, proposal: Proposal) -> Proposal:
    """The proposal, locked if it is upkeep after which a protection would hold less."""
    if proposal.source not in UPKEEP or proposal.locked:
        return proposal
    changed = {c.id: c.learning for c in proposal.changes if isinstance(c, LearningChange)}
    found = filter(None, map(store.learnings.find, {*proposal.learnings, *changed}))
    before = {approved.learning.id: approved.learning for approved in found}
    after = [learning for learning in (before | changed).values() if learning]
    for name, learning in changed.items():
        old = before.get(name)
        if old and (noun := protects(old)) and not any(_stands_in(new, old) for new in after):
            verb = "changes" if learning else "removes"
            advice = "ask" if proposal.advice == "approve" else proposal.advice
            return replace(proposal, locked=f"it {verb} {name}, which is {noun}", advice=advice)
    return proposal


def lock_queue(store: Store) -> None:
    """For proposals that have been edited, or that an earlier version queued."""
    for proposal in store.proposals.open(*UPKEEP):
        if (checked := locked(store, proposal)) != proposal:
            store.proposals.put(checked)


def _stands_in(new: Learning, old: Learning) -> bool:
    """Whether `new` says the same words, as firmly, whenever `old` does."""
    levels, actions = get_args(Level), get_args(Enforcement)
    return (
        split(new.text) == split(old.text)
        and levels.index(new.level) >= levels.index(old.level)
        and actions.index(new.action) >= actions.index(old.action)
        and new.scope in (GLOBAL, old.scope)
        and new.only in (Only(), old.only)
        and new.absorbed_by in ("", old.absorbed_by)
        and changes.any_of([new.when, old.when]) == changes.any_of([new.when])
    )
