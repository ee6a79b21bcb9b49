"""Former names, until their importers have moved."""

from plasticity.domain import settings

Web = settings.WebSettings
