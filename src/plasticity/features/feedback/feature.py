"""Where feedback joins the core."""

from plasticity.features import Feature, WeeklyStage, lazily
from plasticity.features.feedback import files, overrides, reviews
from plasticity.learn.intake import Batch
from plasticity.store import Store


def _listen(store: Store, batch: Batch) -> None:
    reviews.listen(store, batch)
    overrides.listen(store, batch)


FEATURE = Feature(
    watch=_listen,
    weekly=[WeeklyStage("Feedback", 30, lazily("feedback.proposals:feedback"), local=True)],
    after_publish=files.publish,
)
