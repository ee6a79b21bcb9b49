"""Who may use the page, and what one request works with: the site and a store of its own."""

import math
import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from flask import abort, current_app, g, redirect, request
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from werkzeug.wrappers import Response

from plasticity.app import home, owner
from plasticity.app.decisions import Receipt, receipt_for
from plasticity.app.owner import Channel
from plasticity.domain import budget, confidence, sha256
from plasticity.domain.describe import count, explained
from plasticity.domain.paths import Paths
from plasticity.domain.proposal import VERDICT_NOUNS
from plasticity.review.apply import Outcome
from plasticity.safety.untrusted import is_invisible
from plasticity.store import INSTALLED, Store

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
    explained=explained,
    in_words=confidence.in_words,
    number="{:,.0f}".format,
    percent="{:.0%}".format,
)
_TEMPLATES.globals.update(
    share=share, ceiling=ceiling, budget_limit=budget.LIMIT, verdict_nouns=VERDICT_NOUNS
)


_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NEW_LINK = "Press Enter where `plasticity review --web` is running, or start it again."


class Access:
    """Secrets live in this process only, as hashes, so looking one up tells nothing by timing."""

    def __init__(self, origins: Sequence[str], approving: bool) -> None:
        self.channel = owner.page(approving)
        self.csrf = secrets.token_urlsafe(24)
        self.last_used = time.time()
        self.closed = False
        self._origins = {urlsplit(origin).netloc: origin for origin in origins}
        self._links: dict[str, bool] = {}
        self._browsers: set[str] = set()
        # Cookies ignore ports, and two pages may be open at once.
        self._cookie = f"plasticity-{urlsplit(origins[0]).port}"

    def link(self, origin: str) -> str:
        token = secrets.token_urlsafe(24)
        self._links[sha256(token)] = True
        return f"{origin}/?token={token}"

    def admit(self) -> Response | None:
        """Runs before each request, and refuses it or lets it go on."""
        origin = self._origins.get(request.headers.get("Host", "").lower())
        if origin is None:  # A site that has pointed its own name at this machine.
            abort(403, "The page is not served under this name. For a tunnel, use `--origin`.")
        if request.headers.get("Origin", origin) not in self._origins.values():
            abort(403, "This request came from another site.")
        if request.endpoint == "static":
            return None
        known = sha256(request.cookies.get(self._cookie, "")) in self._browsers
        if request.method == "GET" and "token" in request.args:
            return self._enter(origin, known)
        if not known:
            abort(403, f"This page is private, and needs a one-time link. {_NEW_LINK}")
        sent = request.headers.get("X-CSRF-Token", "")
        if request.method not in ("GET", "HEAD") and sha256(sent) != sha256(self.csrf):
            abort(403, "This request did not come from the page. Reload it.")
        self.last_used = time.time()
        return None

    def _enter(self, origin: str, known: bool) -> Response:
        response = redirect("/", 303)
        if self._links.pop(sha256(request.args["token"]), False):
            secret = secrets.token_urlsafe(24)
            self._browsers.add(sha256(secret))
            self.last_used = time.time()
            # Strict would withhold it on this redirect when a QR scanner opens the link.
            secure = origin.startswith("https:")
            response.set_cookie(self._cookie, secret, httponly=True, samesite="Lax", secure=secure)
        elif not known:
            abort(403, f"This link has been used already, or is not valid. {_NEW_LINK}")
        return response


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    paths: Paths
    access: Access
    receipts: dict[str, Receipt] = field(default_factory=dict)


def site() -> Site:
    running: Site = current_app.extensions["site"]
    return running


def open_store() -> Store:
    """Opened anew for each request, as a store belongs to one thread and the files may change."""
    if "store" not in g:
        g.store = home.open_store(site().paths)
        home.follow_upgrade(g.store)
    store: Store = g.store
    return store


def close_store(_: BaseException | None) -> None:
    if "store" in g:
        g.store.close()


def owner_channel() -> Channel:
    """Refuses the request unless the owner started the page."""
    site().access.channel.require_owner()
    return site().access.channel


def keep_receipt(outcome: Outcome) -> dict[str, str]:
    """Keep what has just changed, so that its summary survives a reload and can be undone."""
    number = str(len(site().receipts) + 1)
    site().receipts[number] = receipt_for(open_store(), outcome)
    return {"receipt": number}


def sent(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"The request was not understood: {error}")


def page(name: str, **values: Any) -> str:
    """A whole page, with the receipt that its address names, if any."""
    number = request.args.get("receipt", "")
    values |= {"receipt": site().receipts.get(number), "receipt_number": number}
    values |= {"access": site().access, "installed": open_store().db.get(INSTALLED)}
    return render(f"{name}.html", page=name, menu=current_app.blueprints, **values)
