"""Turns what the owner or an agent writes into a proposal. `decisions.apply` puts it in force."""

from plasticity.app.owner import Channel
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


def draft(store: Store, learning: Learning) -> Proposal:
    """Queue an agent's learning for the owner to confirm."""
    add(store, learning)  # The agent hears now of what could never be approved.
    return owner.queue(store, learning, "An agent drafted this; is it what you meant?")


def teach(store: Store, learning: Learning, channel: Channel) -> Proposal:
    """A rule typed in a session. If the owner is not there, it waits in the queue."""
    if channel.owner_present:
        return add(store, learning)
    return owner.queue(store, learning, "It came from /learn in an unattended session.")


def already_kept(store: Store, learning: Learning) -> Learning | None:
    """The delivered learning with the same words and scope, if there is one."""
    for kept in (approved.learning for approved in store.in_force()):
        if (kept.text, kept.scope) == (learning.text, learning.scope) and kept.level != "draft":
            return kept
    return None


def _checked(store: Store, proposal: Proposal) -> Proposal:
    Checker(store).check(proposal)
    return proposal
