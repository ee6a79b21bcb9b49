"""Where feedback joins the core."""

from plasticity.domain.proposal import Proposal
from plasticity.features import Feature, WeeklyStage
from plasticity.features.feedback import files, reviews
from plasticity.llm.model import Model
from plasticity.store.store import Store


def _propose(store: Store, model: Model | None) -> list[Proposal]:
    from plasticity.features.feedback.proposals import feedback

    return feedback(store, model)


def _write_files(store: Store) -> None:
    try:
        files.render(store)
    except OSError as error:  # The hook delivers the feedback all the same.
        store.notify("feedback", f"a feedback file could not be written: {error}")


FEATURE = Feature(
    watch=reviews.listen,
    weekly=[WeeklyStage("Feedback", 30, _propose, local=True)],
    after_publish=_write_files,
)
