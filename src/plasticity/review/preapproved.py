"""Applies changes that follow from an approval given earlier, or on the hub."""

from collections.abc import Sequence

from plasticity.domain.proposal import Proposal
from plasticity.review.apply import Outcome, apply, writing
from plasticity.store.journal import Journal
from plasticity.store.store import Store

FROM_HUB = "sync"
"""The channel of an approval that was given on the hub."""


def apply_unasked(store: Store, proposals: Sequence[Proposal], channel: str, why: str) -> Outcome:
    """As `apply`, but `undo` passes over it: the same cause would only bring it back."""
    journal = Journal(store.db)
    with writing(store):
        outcome = apply(store, proposals, channel) if proposals else Outcome()
        with store.db.transaction():
            # A loop, as a crash may have left an earlier batch behind.
            while ours := [n for n, e in journal.last_batch().items() if e.channel == channel]:
                for number in ours:
                    journal.drop(number)
        if changed := outcome.applied:
            names = ", ".join(f"{each.kind} {each.id}" for each in changed[:3])
            more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
            store.notify("changed", f"applied {names}{more}, {why}.")
    return outcome
