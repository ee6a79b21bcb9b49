"""Proposes that one of two learnings that cannot both be followed should go."""

from collections.abc import Iterator

from plasticity.domain.learning import Approved
from plasticity.domain.overlap import can_meet
from plasticity.domain.proposal import Proposal
from plasticity.features.hygiene.finding import finding
from plasticity.features.hygiene.sameness import Sameness
from plasticity.learn.queueing import archiving, brief
from plasticity.store.store import Store
from plasticity.text.likeness import Neighbours


def contradictions(store: Store, sameness: Sameness) -> Iterator[Proposal]:
    index: Neighbours[Approved] = Neighbours()
    for meaning, current in zip(sameness.meanings, sameness.learnings, strict=True):
        rivals = (
            rival
            for other, rival in index.near(meaning)
            if meaning.contradicts(other) and can_meet(current.learning, rival.learning)
        )
        if rival := next(rivals, None):
            yield _choosing(store, *sorted((current, rival), key=_standing))
        index.add(meaning, current)


def _standing(each: Approved) -> tuple[bool, float, int]:
    return each.learning.level == "permanent", each.confidence, each.approved_at


def _choosing(store: Store, weaker: Approved, stronger: Approved) -> Proposal:
    goes, stays = weaker.learning, stronger.learning
    reasons = ("is permanent", "has more evidence", "was approved later")
    ahead = (a > b for a, b in zip(_standing(stronger), _standing(weaker), strict=True))
    why = next((reason for reason, wins in zip(reasons, ahead, strict=True) if wins), "")
    return finding(
        "contradictions",
        "retire",
        "resolve",
        (weaker, stronger),
        text=f'Contradiction: {goes.id} says "{brief(goes.text)}" but {stays.id} says '
        f'"{brief(stays.text)}" Archive {goes.id}.',
        changes=archiving(store, weaker),
        choices={
            f"keep {stays.id}": archiving(store, weaker),
            f"keep {goes.id}": archiving(store, stronger),
        },
        reason=f"One agent can be given both. {f'{stays.id} {why}.' if why else ''}".strip(),
        locked="" if why else "nothing says which of the two is right",
        confidence=0.8,
    )
