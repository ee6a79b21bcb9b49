"""Former names, until their importers have moved."""

from plasticity.domain import settings

Archive = settings.ArchiveSettings
Keep = settings.KeepSettings
Schedule = settings.ScheduleSettings
DAYS = settings.DAYS
