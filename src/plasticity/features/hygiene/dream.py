"""The Dream stage: finds duplicates, contradictions, stale learnings and faulty triggers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.features.hygiene.contradictions import contradictions
from plasticity.features.hygiene.duplicates import duplicates
from plasticity.features.hygiene.finding import SOURCE
from plasticity.features.hygiene.health import Health, health
from plasticity.features.hygiene.sameness import Sameness
from plasticity.features.hygiene.staleness import age, staleness
from plasticity.features.hygiene.triggers import triggers
from plasticity.features.sync.spokes import Spokes
from plasticity.learn.queueing import rejected, requeue
from plasticity.llm.model import Model
from plasticity.store.firings import Fired
from plasticity.store.store import DAY, Store


@dataclass(frozen=True)
class Dreamt:
    proposals: list[Proposal]
    health: Health


def dream(store: Store, model: Model | None = None) -> list[Proposal]:
    """It lowers confidence with age, so publish the snapshot afterwards."""
    return examine(store, model).proposals


def examine(store: Store, model: Model | None = None) -> Dreamt:
    age(store)
    learnings = [each for each in store.in_force() if each.learning.level != "draft"]
    sameness, fired = Sameness(learnings), _fired_anywhere(store)
    dismissed = {each.key for each in rejected(store, SOURCE)}
    found = [
        each
        for module in (
            contradictions(store, sameness),
            duplicates(store, sameness, model),
            staleness(store, learnings, fired),
            triggers(store, learnings, fired),
        )
        for each in module
        if each.key not in dismissed
    ]
    return Dreamt(requeue(store, SOURCE, list(_apart(found))), health(learnings, found))


def _fired_anywhere(store: Store) -> dict[str, Fired]:
    """On a hub, a learning that fires only on a spoke is in use too."""
    fired = store.firings.totals()
    for name, day in Spokes(store.db).fired().items():
        here = fired.get(name, Fired(times=1))
        fired[name] = here._replace(last=max(here.last, day * DAY))
    return fired


def _apart(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    """No two change one learning, and none removes a learning that another counts on."""
    changed, named = set[str](), set[str]()
    for proposal in proposals:
        mine = {each.id for each in proposal.changes if isinstance(each, LearningChange)}
        if changed.isdisjoint(proposal.learnings) and named.isdisjoint(mine):
            changed |= mine
            named.update(proposal.learnings)
            yield proposal
