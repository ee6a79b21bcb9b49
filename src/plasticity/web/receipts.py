"""What the page has just changed, kept so that its summary survives a reload and can be undone."""

from dataclasses import dataclass

from plasticity.review.apply import Outcome, last_applied, undo
from plasticity.store.journal import Entry
from plasticity.store.meta import INSTALLED
from plasticity.store.store import Store

CHANNEL = "web"


@dataclass
class Receipt:
    number: str
    outcome: Outcome
    entries: list[Entry]
    installed: bool
    taken_back: bool = False

    @property
    def can_undo(self) -> bool:
        outcome = self.outcome
        return not self.taken_back and bool(outcome.applied or outcome.rejected or outcome.deferred)


def issue(store: Store, receipts: dict[str, Receipt], outcome: Outcome) -> Receipt:
    """Call it under the lock that the change was made under."""
    number = str(len(receipts) + 1)
    entries = last_applied(store) if outcome.applied else []
    receipts[number] = Receipt(number, outcome, entries, store.db.get(INSTALLED))
    return receipts[number]


def take_back(store: Store, receipt: Receipt) -> Outcome:
    """A slip of the thumb may as well have rejected something, so that comes back too."""
    outcome = undo(store, receipt.entries) if receipt.entries else Outcome()
    with store.db.transaction():
        settled = {"rejected": receipt.outcome.rejected, "deferred": receipt.outcome.deferred}
        for status, proposals in settled.items():
            for proposal in proposals:
                current = store.proposals.by_key(proposal.key)
                if current and current.status == status:
                    store.proposals.reopen(current, CHANNEL)
                    outcome.undone.append(proposal)
    receipt.taken_back = True
    return outcome
