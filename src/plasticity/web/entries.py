"""The digest's items as the page shows them: each with its forms and its saved decision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from plasticity.domain import budget
from plasticity.domain.candidate import Evidence
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Decision, LearningChange
from plasticity.review import decisions
from plasticity.review.digest import Item, build_digest, present
from plasticity.review.recap import recap
from plasticity.store.store import Store
from plasticity.web.editing import Parts, parts


@dataclass(frozen=True)
class Form:
    """One thing that approving could write."""

    choice: str
    label: str
    item: Item
    source: Parts | None

    @property
    def learning(self) -> Learning | None:
        """The one that it is about, which a learning that a grown file absorbs is not."""
        learning = self.item.proposal.learning
        return None if learning and learning.absorbed_by else learning


@dataclass(frozen=True)
class Entry:
    item: Item
    forms: list[Form]
    """The proposal as it is, then its other choices."""
    saved: Decision | None
    changed: bool
    """Whether a decision was saved for an earlier version of it."""

    @property
    def quotes(self) -> list[Evidence]:
        said: dict[str, Evidence] = {}
        for each in self.item.proposal.evidence:
            if each.quote:
                said.setdefault(each.quote, each)
        return list(said.values())

    @property
    def sessions(self) -> list[Evidence]:
        """One sighting for each session, newest first."""
        seen = {each.session: each for each in self.item.proposal.evidence}
        return sorted(seen.values(), key=lambda each: -each.at)

    @property
    def machines(self) -> list[str]:
        return sorted({each.machine for each in self.item.proposal.evidence} - {""})


def digest_values(store: Store) -> dict[str, Any]:
    """What the digest's template needs, served or offline."""
    digest = build_digest(store)
    items = [*(item for card in digest.cards for item in card.items), *digest.deferred]
    return {
        "digest": digest,
        "entries": {each.item.proposal.id: each for each in entries(store, items)},
        "projects": store.sessions.project_names(),
        "budget_after": budget_after(store, store.proposals.staged()),
        "recap": recap(store),
        "swept": store.sessions.count(),
    }


def entries(store: Store, items: Sequence[Item]) -> list[Entry]:
    staged = {each.proposal: each for each in store.proposals.staged()}
    found = []
    for item in items:
        proposal, saved = item.proposal, staged.get(item.proposal.id)
        changed = saved is not None and not proposal.has_hash(saved.hash)
        found.append(Entry(item, _forms(store, item), None if changed else saved, changed))
    return found


def _forms(store: Store, item: Item) -> list[Form]:
    proposal = item.proposal
    own = next((name for name, form in proposal.choices.items() if form == proposal.changes), "")
    shown = {"": item} | {
        name: present(store, [decisions.chosen(proposal, name)])[0]
        for name in proposal.choices
        if name != own
    }
    return [
        Form(
            name,
            name or own or "as proposed",
            each,
            parts(text) if (text := decisions.editable(each.proposal)) else None,
        )
        for name, each in shown.items()
    ]


def budget_after(store: Store, made: Iterable[Decision]) -> int:
    """The size of the always-on block if these decisions were applied."""
    learnings = {each.learning.id: each.learning for each in store.learnings.all()}
    for each in made:
        proposal = store.proposals.find(each.proposal)
        if each.verdict != "approve" or proposal is None or not proposal.has_hash(each.hash):
            continue
        for change in proposal.choices.get(each.choice, proposal.changes):
            if isinstance(change, LearningChange):
                learnings.pop(change.id, None)
                learnings |= {change.id: change.learning} if change.learning else {}
    return budget.used(learnings.values())
