"""Where skills join the core."""

from plasticity.domain.proposal import Proposal
from plasticity.features import Feature, WeeklyStage
from plasticity.features.skills.usage import listen
from plasticity.llm.model import Model
from plasticity.store.store import Store


def _tune(store: Store, model: Model | None) -> list[Proposal]:
    from plasticity.features.skills.tune import tune

    return tune(store, model)


def _grow(store: Store, model: Model | None) -> list[Proposal]:
    from plasticity.features.skills.grow import grow

    return grow(store, model)


FEATURE = Feature(
    watch=listen, weekly=[WeeklyStage("Tune", 10, _tune), WeeklyStage("Grow", 20, _grow)]
)
