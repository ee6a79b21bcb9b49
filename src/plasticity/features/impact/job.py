"""Measurement's two parts in a sweep."""

from plasticity.domain.proposal import Proposal
from plasticity.features.impact import watch
from plasticity.features.impact.proposals import propose
from plasticity.features.impact.trials import conclude
from plasticity.learn.intake import Batch
from plasticity.store.store import Store


def listen(store: Store, batch: Batch) -> None:
    watch.record(store, batch.session, batch.events)


def after_sweep(store: Store) -> list[Proposal]:
    """End the trials that have their answer, and queue what the measurements call for."""
    conclude(store)
    return propose(store)
