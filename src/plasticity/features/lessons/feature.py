"""Where lessons join the core."""

from plasticity.features import Feature
from plasticity.features.lessons.index import publish_lessons

FEATURE = Feature(reindex=publish_lessons)
