"""Helpers for the stages that propose changes to existing learnings and skills."""

from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain.ids import unique
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Change, FileChange, Proposal
from plasticity.store import changes
from plasticity.store.store import Store


def requeue(store: Store, source: str, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Make these the source's open proposals. What the owner has reworded is not dropped."""
    with store.db.transaction():
        known = {proposal.key: proposal for proposal in store.proposals.of_source(source)}
        reworded = {key for key, proposal in known.items() if proposal.edited}
        store.proposals.withdraw(source, keep={proposal.key for proposal in proposals} | reworded)
        return store.proposals.offer(
            # The owner's form and words stay, and so must the learnings that they are about.
            replace(proposal, learnings=known[proposal.key].learnings)
            if proposal.key in reworded
            else proposal
            for proposal in proposals
        )


def rejected(store: Store, source: str) -> list[Proposal]:
    return [
        proposal for proposal in store.proposals.of_source(source) if proposal.status == "rejected"
    ]


def archiving(store: Store, current: Approved) -> tuple[Change, ...]:
    """Retire a learning, and keep its file where it can be moved back from."""
    folder, name = store.paths.home / "archived" / "learnings", current.learning.id
    taken: set[str] = set()
    while (path := folder / f"{unique(name, taken)}.md").exists():
        taken.add(path.stem.lower())
    return changes.retiring(current), FileChange(path=str(path), before=None, after=current.source)


def brief(text: str, limit: int = 90) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"
