"""Proposals that are asked for directly, and helpers for those that change existing learnings."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import PlasticityError, confidence, sha256, unique
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import Change, FileChange, Kind, LearningChange, Proposal
from plasticity.learn import protection, written
from plasticity.safety import untrusted
from plasticity.safety.redact import redact
from plasticity.store import Store, changes, files, learning_file

SOURCE = "owner"
SESSION_SOURCE = "session"


def add(store: Store, learning: Learning, replaced: Sequence[Approved] = ()) -> Proposal:
    taken = {path.stem.lower() for path in store.paths.learnings.glob("*.md")}
    learning = changes.renamed(learning, unique(learning.id, taken))
    source = learning_file.render(learning)
    proposal = _proposal(store, "add", learning.id, None, source)
    notes = (
        f"It replaces {a.learning.id}, which says the opposite: {a.learning.text}" for a in replaced
    )
    retirements = map(changes.retiring, replaced)
    return replace(proposal, changes=(*proposal.changes, *retirements), warnings=tuple(notes))


def edit(store: Store, name: str, source: str) -> Proposal:
    name = store.learnings.get(name).learning.id
    return _proposal(store, "edit", name, hash_of(store.paths.learning(name)), source)


def retire(store: Store, name: str) -> Proposal:
    learning = store.learnings.get(name).learning
    proposal = _proposal(
        store, "retire", learning.id, hash_of(store.paths.learning(learning.id)), None
    )
    return replace(proposal, text=learning.text)


def hash_of(path: Path) -> str | None:
    """As a change's `before`."""
    content = files.read_bytes(path)
    return None if content is None else sha256(content)


def _proposal(
    store: Store, kind: Kind, name: str, before: str | None, after: str | None
) -> Proposal:
    after, learning = (None, None) if after is None else written.read(store, name, after)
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


def queue(store: Store, learning: Learning, reason: str, unchecked: str = "") -> Proposal:
    """Queue a learning drafted in a session. The agent may have written it, so it is screened."""
    if refusal := untrusted.refusal(learning.text):
        raise PlasticityError(f"Nothing was proposed: {refusal}.")
    proposal = add(store, replace(learning, text=redact(learning.text)))
    assert proposal.learning
    trigger = repr((learning.when, learning.only, learning.prevents, learning.domain))
    if redact(trigger) != trigger:
        raise PlasticityError("Nothing was proposed: its trigger seems to hold a secret.")
    return store.proposals.offer(
        [
            replace(
                proposal,
                key=f"{SESSION_SOURCE}:{sha256(repr(learning))[:16]}",
                source=SESSION_SOURCE,
                theme="Drafted in your sessions",
                advice="ask",
                reason=reason,
                unchecked=unchecked,
                confidence=confidence.MODERATE,
                locked=untrusted.harm(learning.text),
            )
        ],
        again=True,
    )[0]


def requeue(store: Store, source: str, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Make these the source's open proposals. What the owner has reworded is not dropped."""
    with store.db.transaction():
        proposals = [protection.locked(store, proposal) for proposal in proposals]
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
    path = archive_path(store, "learnings", current.learning.id)
    return changes.retiring(current), FileChange(path=str(path), before=None, after=current.source)


def archive_path(store: Store, folder: str, name: str) -> Path:
    """A free place for a copy of a learning's file."""
    taken: set[str] = set()
    while (path := store.paths.home / "archived" / folder / f"{unique(name, taken)}.md").exists():
        taken.add(path.stem.lower())
    return path


def brief(text: str, limit: int = 90) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"
