"""Former names, until their importers have moved."""

from plasticity.domain import settings

Model = settings.ModelSettings
Lessons = settings.LessonsSettings
Match = settings.MatchSettings
BACKENDS = settings.BACKENDS
