"""Who may use the page: a browser that opened a one-time link, at an address that we serve."""

import secrets
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import abort, redirect, request
from werkzeug.wrappers import Response

from plasticity.app import owner
from plasticity.domain.ids import sha256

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
