"""Proposals for the changes that the owner asks for directly."""

from msgspec.structs import replace

from plasticity.domain import budget, confidence
from plasticity.domain.ids import sha256, unique
from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.proposal import Kind, LearningChange, Proposal
from plasticity.store import changes, files, learning_file
from plasticity.store.store import Store
from plasticity.text import topics

SOURCE = "owner"


def default_trigger(store: Store, learning: Learning) -> Trigger:
    """Always on while the budget has room, because only that is sure to be seen."""
    always = replace(learning, when=Trigger(always=True))
    fits = budget.used([always, *(each.learning for each in store.learnings.all())]) <= budget.LIMIT
    keywords = topics.keywords_of(learning.text)
    return always.when if fits or not keywords else Trigger(keywords=keywords)


def add(store: Store, learning: Learning) -> Proposal:
    taken = {path.stem.lower() for path in store.paths.learnings.glob("*.md")}
    learning = changes.renamed(learning, unique(learning.id, taken))
    source = learning_file.render(learning)
    return _proposal("add", learning.id, None, source)


def edit(store: Store, name: str, source: str) -> Proposal:
    name = store.learnings.get(name).learning.id
    return _proposal("edit", name, _hash_on_disk(store, name), source)


def retire(store: Store, name: str) -> Proposal:
    learning = store.learnings.get(name).learning
    proposal = _proposal("retire", learning.id, _hash_on_disk(store, learning.id), None)
    return replace(proposal, text=learning.text)


def _hash_on_disk(store: Store, name: str) -> str | None:
    content = files.read_bytes(store.paths.learning(name))
    return None if content is None else sha256(content)


def _proposal(kind: Kind, name: str, before: str | None, after: str | None) -> Proposal:
    learning = None if after is None else learning_file.parse(name, after)
    return Proposal(
        id=name,
        key=f"{SOURCE}:{kind}:{name}",
        kind=kind,
        source=SOURCE,
        text=learning.text if learning else "",
        changes=(LearningChange(id=name, before=before, after=after, learning=learning),),
        learnings=() if kind == "add" else (name,),
        advice="approve",
        confidence=confidence.OWNER_WROTE,
    )
