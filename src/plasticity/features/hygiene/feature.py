"""Where hygiene joins the core."""

from plasticity.domain.proposal import Proposal
from plasticity.features import Feature, WeeklyStage
from plasticity.llm.model import Model
from plasticity.store.store import Store


def _promote(store: Store, model: Model | None) -> list[Proposal]:
    from plasticity.features.hygiene.promote import promote

    return promote(store, model)


def _dream(store: Store, model: Model | None) -> list[Proposal]:
    from plasticity.features.hygiene.dream import dream

    return dream(store, model)


FEATURE = Feature(weekly=[WeeklyStage("Promote", 40, _promote), WeeklyStage("Dream", 50, _dream)])
