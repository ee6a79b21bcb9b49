"""Internal. One blueprint for each page."""

from functools import cache

from flask import Blueprint

from plasticity.app.optional import import_optional

_MENU = ("digest", "learnings", "insights", "health", "audit")


@cache
def blueprints() -> list[Blueprint]:
    modules = (import_optional(f"{__name__}.{name}") for name in _MENU)
    return [module.blueprint for module in modules if module]
