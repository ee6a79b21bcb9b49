"""Where feedback joins the core."""

from plasticity.features import Feature, WeeklyStage, lazily
from plasticity.features.feedback import files, reviews

FEATURE = Feature(
    watch=reviews.listen,
    weekly=[WeeklyStage("Feedback", 30, lazily("feedback.proposals:feedback"), local=True)],
    after_publish=files.publish,
)
