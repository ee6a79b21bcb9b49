"""The digest's items as the page shows them: their forms, saved decisions and editors."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from plasticity.app.decisions import budget_after
from plasticity.app.queue import updated_digest
from plasticity.domain import PlasticityError, describe
from plasticity.domain.candidate import Evidence
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Decision, Proposal
from plasticity.learn import owner
from plasticity.review import decisions
from plasticity.review.checks import Checker
from plasticity.review.digest import Card, recap
from plasticity.review.items import Item, present
from plasticity.rules.backtest import backtest
from plasticity.store import Store
from plasticity.text import front_matter

_EXAMPLES = 3
_OPEN_ITEMS = 8  # About as many as one scrolls through on a phone.


class FileParts(NamedTuple):
    """Most edits are to the words, so on a phone the front matter is folded away."""

    head: str
    text: str


def split_file(source: str) -> FileParts:
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    end = found.body_start if (found := front_matter.find(source)) else 0
    return FileParts(source[:end].rstrip("\n"), source[end:].rstrip("\n"))


def preview_edit(store: Store, build: Callable[[], Proposal], replay: bool) -> dict[str, object]:
    """The problem with its line, or else what the edit would mean, or would have done."""
    try:
        proposal = build()
    except PlasticityError as error:
        line = re.search(r"\b[Ll]ine (\d+)", str(error))
        return {"problem": str(error), "line": int(line[1]) if line else 0}
    if replay:
        return _replayed(store, proposal.learning)
    notes = Checker(store).warnings(proposal)
    if proposal.locked:
        notes.insert(0, f"It will be locked out of group actions: {proposal.locked}.")
    meaning = "It can be saved."
    if learning := proposal.learning:
        scope = describe.scope(learning, store.sessions.project_names())
        meaning = f"{describe.trigger(learning)}. {scope}."
    return {"meaning": meaning, "notes": notes}


def _replayed(store: Store, learning: Learning | None) -> dict[str, object]:
    if not learning or learning.when.only_always:
        return {}
    # Beside a check, a backtest leaves out the triggers, though these too can stop a call.
    alone = replace(learning, when=replace(learning.when, check=(), always=False))
    results = backtest(
        store, [learning, alone][: 1 + bool(learning.when.check and alone.when.on_tools)]
    )
    examples = [owner.brief(e.text) for result in results for e in result.examples][:_EXAMPLES]
    said = ". Its triggers ".join(result.sentence for result in results)
    return {"backtest": f"Backtest: {said}.", "examples": examples}


class Form(NamedTuple):
    """One thing that approving could write."""

    choice: str
    label: str
    item: Item
    source: FileParts | None

    @property
    def learning(self) -> Learning | None:
        """The one that it is about, which a learning that a grown file absorbs is not."""
        learning = self.item.proposal.learning
        return None if learning and learning.absorbed_by else learning


class DigestEntry(NamedTuple):
    item: Item
    forms: list[Form]
    """The proposal as it is, then its other choices."""
    saved: Decision | None
    changed: bool
    """Whether a decision was saved for an earlier version of it."""

    @property
    def quotes(self) -> list[Evidence]:
        said: dict[str, Evidence] = {}
        for evidence in self.item.proposal.evidence:
            if evidence.quote:
                said.setdefault(evidence.quote, evidence)
        return list(said.values())

    @property
    def sessions(self) -> list[Evidence]:
        """One sighting for each session, newest first."""
        seen = {evidence.session: evidence for evidence in self.item.proposal.evidence}
        return sorted(seen.values(), key=lambda evidence: -evidence.at)

    @property
    def machines(self) -> list[str]:
        return sorted({evidence.machine for evidence in self.item.proposal.evidence} - {""})


def digest_values(store: Store) -> dict[str, Any]:
    """What the digest's template needs, served or offline."""
    digest = updated_digest(store)
    items = [*(item for card in digest.cards for item in card.items), *digest.deferred]
    return {
        "digest": digest,
        "open_cards": _open_cards(digest.cards),
        "entries": {entry.item.proposal.id: entry for entry in entries(store, items)},
        "projects": store.sessions.project_names(),
        "budget_after": budget_after(store, store.proposals.staged()),
        "recap": recap(store),
        "swept": store.sessions.count(),
    }


def _open_cards(cards: Sequence[Card]) -> set[str]:
    """The best that fit. The others show a summary, and their items on request."""
    found, room = set(), _OPEN_ITEMS
    for card in cards:
        if room > 0 and len(card.items) <= _OPEN_ITEMS:
            found.add(card.id)
            room -= len(card.items)
    return found


def entries(store: Store, items: Sequence[Item]) -> list[DigestEntry]:
    staged = {saved.proposal: saved for saved in store.proposals.staged()}
    found = []
    for item in items:
        proposal, saved = item.proposal, staged.get(item.proposal.id)
        changed = saved is not None and not proposal.has_hash(saved.hash)
        found.append(DigestEntry(item, _forms(store, item), None if changed else saved, changed))
    return found


def _forms(store: Store, item: Item) -> list[Form]:
    proposal = item.proposal
    own = next((name for name, form in proposal.choices.items() if form == proposal.changes), "")
    shown = {"": item} | {
        name: present(store, [decisions.chosen(proposal, name)])[0]
        for name in proposal.choices
        if name != own
    }
    forms = []
    for name, form in shown.items():
        text = decisions.editable(form.proposal)
        forms.append(
            Form(name, name or own or "as proposed", form, split_file(text) if text else None)
        )
    return forms
