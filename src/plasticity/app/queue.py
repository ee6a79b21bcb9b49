"""The queue and its digest.

The queue is derived from candidates and files, and `update_queue` derives it again. That step
may offer or withdraw proposals, and it approves nothing.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from plasticity.app.home import current_folder
from plasticity.domain import PlasticityError
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Proposal
from plasticity.learn.projects import project_of
from plasticity.llm.model import Model
from plasticity.review.apply import writing
from plasticity.review.checks import Checker
from plasticity.review.digest import Digest, build_digest
from plasticity.review.items import Item, present
from plasticity.review.queue import Queue, refresh
from plasticity.store import Store

Result = TypeVar("Result")


def update_queue(store: Store) -> Queue:
    """Take in new and edited files, and whatever else needs no model."""
    return refresh(store)


def updated_digest(store: Store) -> Digest:
    return build_digest(store, update_queue(store))


def named(store: Store, name: str) -> list[Proposal]:
    """The proposal with this id, or else those on the card that has it."""
    if name.startswith("card-") and not store.proposals.find(name):
        for card in updated_digest(store).cards:
            if card.id == name:
                return [item.proposal for item in card.items]
    return [store.proposals.get(name)]


def item_named(store: Store, queue: Queue, name: str) -> Item | None:
    """The proposal with this id. Raises if there is only a file that cannot be read."""
    if proposal := store.proposals.find(name):
        return present(store, [proposal])[0]
    if problem := queue.problem_with(name):
        raise PlasticityError(problem)
    return None


def learning_to_replay(store: Store, queue: Queue, name: str) -> Learning:
    """A waiting edit comes before its learning, as it is what the owner has to decide on."""
    proposal, approved = store.proposals.find(name), store.learnings.find(name)
    if proposal and proposal.learning:
        if proposal.learning.when.can_stop:
            Checker(store).check(proposal)  # A bad pattern would only seem never to fire.
        return proposal.learning
    if approved:
        return approved.learning
    if proposal:
        raise PlasticityError(f"{name} puts no learning in force, so it has no trigger to replay.")
    raise PlasticityError(
        queue.problem_with(name)
        or f"There is no learning or proposal {name!r}. See: plasticity list, or proposals"
    )


def items_from_session(store: Store, proposals: Sequence[Proposal], session: str) -> list[Item]:
    """Those with evidence from this session or, if none is named, from the latest."""
    by_end = sorted(store.sessions.all(), key=lambda known: known.ended)
    session = session or (by_end[-1].id if by_end else "")
    keys = {c.key for c in store.candidates.listed() if session in {e.session for e in c.evidence}}
    found = [
        proposal
        for proposal in proposals
        if keys.intersection(proposal.candidates)
        or session in {evidence.session for evidence in proposal.evidence}
    ]
    return present(store, found)


def run_stage(
    store: Store, stage: Callable[[Store, Model | None], Result], use_model: bool
) -> Result:
    """Run one of the weekly job's proposing stages now."""
    from plasticity.learn.budgeted import budgeted_model

    # An imported or hand-written learning names its project by id alone.
    project = project_of(current_folder(), store)
    if project.folder and any(a.learning.scope == project.id for a in store.learnings.all()):
        store.sessions.add_project(project)
    result = stage(store, budgeted_model(store) if use_model else None)
    with writing(store):  # Ageing may have changed the order in the snapshot.
        return result
