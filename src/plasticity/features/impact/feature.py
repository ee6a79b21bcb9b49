"""Where measurement joins the core."""

from plasticity.domain.proposal import Proposal
from plasticity.features import Feature, WeeklyStage
from plasticity.features.impact import watch
from plasticity.features.impact.proposals import propose, waiting
from plasticity.features.impact.trials import conclude, suggested_trials
from plasticity.store import Store


def after_sweep(store: Store) -> list[Proposal]:
    """End the trials that have their answer, and queue what the measurements call for."""
    conclude(store)
    return propose(store)


FEATURE = Feature(
    watch=lambda store, batch: watch.record(store, batch.session, batch.events),
    after_sweep=after_sweep,
    weekly=[WeeklyStage("Impact", 60, lambda store, _: after_sweep(store), local=True)],
    escalating=lambda store: {name for proposal in waiting(store) for name in proposal.learnings},
    trials=suggested_trials,
)
