"""Former names, until their importers have moved."""

from plasticity.domain import settings

Grow = settings.GrowSettings
Promote = settings.PromoteSettings
Dream = settings.DreamSettings
Feedback = settings.FeedbackSettings
