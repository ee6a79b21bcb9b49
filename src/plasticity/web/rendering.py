"""Fills the templates. Every value is taken as foreign, and stays text."""

import math
import re
import time
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from plasticity.domain import budget, confidence
from plasticity.domain.describe import count
from plasticity.safety.untrusted import is_invisible

_CODE = re.compile(r"`([^`\n]+)`")


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def share(value: float, whole: float) -> float:
    """In percent, for a chart. What is more than nothing stays visible."""
    return round(min(max(100 * value / whole, 1.5), 100), 2) if value > 0 and whole > 0 else 0


def ceiling(value: float) -> float:
    """The next round number."""
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value)


def _visible(value: object) -> object:
    """Invisible characters as escapes, so that the owner sees all that they approve."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    if value.isascii() and value.isprintable():
        return value
    return "".join(ascii(char)[1:-1] if is_invisible(char) else char for char in value)


def _prose(text: str) -> Markup:
    """With `backticks` set as code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(_visible(text)))))


def _exact(text: str) -> Markup:
    """The same, but the backticks stay in the text, for whoever copies it."""
    return Markup(_CODE.sub(r"<code><i>`</i>\1<i>`</i></code>", str(escape(_visible(text)))))


def _day(moment: float) -> str:
    return time.strftime("%d %b %Y", time.localtime(moment)).lstrip("0") if moment else "never"


_TEMPLATES = Environment(
    loader=PackageLoader("plasticity.web"),
    autoescape=True,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    prose=_prose,
    exact=_exact,
    day=_day,
    counted=count,
    in_words=confidence.in_words,
    number="{:,.0f}".format,
    percent="{:.0%}".format,
)
_TEMPLATES.globals.update(share=share, ceiling=ceiling, budget_limit=budget.LIMIT)
