"""Fills the templates. Every value is taken as foreign, and stays text."""

import re
import time
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from plasticity.domain import budget, confidence
from plasticity.domain.describe import count
from plasticity.features.insights.usage import duration
from plasticity.safety.untrusted import is_invisible
from plasticity.web import charts

_CODE = re.compile(r"`([^`\n]+)`")


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _visible(value: object) -> object:
    """Invisible characters as escapes, so that the owner sees all that they approve."""
    if (
        not isinstance(value, str)
        or isinstance(value, Markup)
        or (value.isascii() and value.isprintable())
    ):
        return value
    return "".join(ascii(each)[1:-1] if is_invisible(each) else each for each in value)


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
    duration=duration,
    in_words=confidence.in_words,
    number="{:,.0f}".format,
    percent="{:.0%}".format,
)
_TEMPLATES.globals.update(charts=charts, budget_limit=budget.LIMIT)
