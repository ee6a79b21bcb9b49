"""Turns what the owner or an agent writes into a proposal. `decisions.apply` puts it in force."""

from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Proposal
from plasticity.learn import owner
from plasticity.review.checks import Checker
from plasticity.store.store import Store


def add(store: Store, learning: Learning) -> Proposal:
    return _checked(store, owner.add(store, learning))


def edit(store: Store, name: str, source: str) -> Proposal:
    return _checked(store, owner.edit(store, name, source))


def retire(store: Store, name: str) -> Proposal:
    return owner.retire(store, name)


def from_words(store: Store, text: str, folder: str, scope: str = "") -> Learning:
    """A rule as the owner typed it, with the trigger and scope that its words imply."""
    return owner.from_words(store, text, folder, scope)


def queue(store: Store, learning: Learning, reason: str) -> Proposal:
    return owner.queue(store, learning, reason)


def draft(store: Store, learning: Learning) -> Proposal:
    """Queue an agent's learning for the owner to confirm."""
    add(store, learning)  # The agent hears now of what could never be approved.
    return queue(store, learning, "An agent drafted this; is it what you meant?")


def already_kept(store: Store, learning: Learning) -> Learning | None:
    """The delivered learning with the same words and scope, if there is one."""
    for kept in (approved.learning for approved in store.in_force()):
        if (kept.text, kept.scope) == (learning.text, learning.scope) and kept.level != "draft":
            return kept
    return None


def _checked(store: Store, proposal: Proposal) -> Proposal:
    Checker(store).check(proposal)
    return proposal
