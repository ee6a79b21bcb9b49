"""Where feedback joins the core."""

from typing import TYPE_CHECKING

from plasticity.features import Feature, WeeklyStage, lazily
from plasticity.features.feedback import files
from plasticity.store import Store

if TYPE_CHECKING:
    from plasticity.learn.intake import Batch


def _listen(store: Store, batch: "Batch") -> None:
    from plasticity.features.feedback import overrides, reviews  # Only a sweep needs them.

    reviews.listen(store, batch)
    overrides.listen(store, batch)


FEATURE = Feature(
    watch=_listen,
    weekly=[WeeklyStage("Feedback", 30, lazily("feedback.proposals:feedback"), local=True)],
    after_publish=files.publish,
)
