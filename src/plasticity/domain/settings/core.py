"""Former names, until their importers have moved."""

from plasticity.domain import settings

Learn = settings.LearnSettings
Log = settings.LogSettings
Deliver = settings.DeliverSettings
