"""Puts the pages behind the access check, and runs them until idle, expired or closed."""

import logging
import socket
import sqlite3
import threading
import time

from flask import Flask, Response, jsonify, make_response, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from plasticity.app import import_optional
from plasticity.app.owner import OwnerAbsent
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.domain.settings import WebSettings
from plasticity.store.database import explain, is_bug
from plasticity.web import pages, visit
from plasticity.web.visit import Access, Site, render

REQUEST_LIMIT = 4 * 1024 * 1024
_LOOPBACK = "127.0.0.1"
_NOWHERE = ("192.0.2.1", 9)  # Reserved for documentation.


def create_app(site: Site) -> Flask:
    app = Flask("plasticity.web")
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_LIMIT
    app.extensions["site"] = site
    app.before_request(site.access.admit)
    app.after_request(visit.protect)
    app.teardown_request(visit.close_store)
    for name in pages.MENU:
        if module := import_optional(f"{pages.__name__}.{name}"):
            app.register_blueprint(module.blueprint)

    @app.post("/stop")
    def stop() -> dict[str, bool]:
        site.access.closed = True
        return {"stopped": True}

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return _problem(error.description or error.name, error.code or 500)

    @app.errorhandler(PlasticityError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> Response:
        return _problem(str(error), 403 if isinstance(error, OwnerAbsent) else 409)

    @app.errorhandler(sqlite3.DatabaseError)
    def unusable(error: sqlite3.Error) -> Response:
        if is_bug(error):
            raise error
        return _problem(explain(error, site.paths.database), 503)

    return app


def _problem(message: str, status: int) -> Response:
    """It carries no secret, as strangers get it too."""
    if request.method == "GET":
        return make_response(render("problem.html", message=message), status)
    return make_response(jsonify(problem=message), status)


class Server:
    def __init__(
        self,
        paths: Paths,
        settings: WebSettings,
        *,
        approving: bool,
        port: int,
        lan: bool,
        tunnel: str,
    ) -> None:
        address = (settings.lan_address or _own_address()) if lan else _LOOPBACK
        if address:
            sockets = [_listen(_LOOPBACK, port)]
            port = sockets[0].getsockname()[1]
            sockets += [_listen(address, port)] if address != _LOOPBACK else []
        else:  # A network with no router, where a phone can still find this machine by name.
            sockets = [_listen("0.0.0.0", port)]
            port = sockets[0].getsockname()[1]
            address = f"{socket.gethostname().partition('.')[0].lower()}.local"
        self.local = f"http://{_LOOPBACK}:{port}"
        self.remote = f"http://{address}:{port}" if lan else tunnel
        """Where another device reaches the page, if any may."""
        origins = [self.local, f"http://localhost:{port}", self.remote]
        self.access = Access(list(filter(None, origins)), approving)
        self._idle_seconds = 60 * settings.idle_minutes
        self._expires = time.time() + 60 * settings.lan_minutes if lan else float("inf")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            create_app(Site(paths, self.access)),
            sockets=sockets,
            max_request_body_size=REQUEST_LIMIT,
        )

    def start(self) -> None:
        threading.Thread(target=self._server.run, daemon=True).start()

    def wait(self) -> str:
        """Return, with the reason, once the page should stop and open requests have ended."""
        try:
            while not (reason := self._reason_to_stop()):
                time.sleep(0.25)
        except KeyboardInterrupt:
            reason = "you stopped it"
        self._server.task_dispatcher.shutdown()
        return reason

    def _reason_to_stop(self) -> str:
        # By the wall clock, so that the time in which a laptop slept counts.
        if time.time() > self._expires:
            return "its time on the network ran out"
        if time.time() > self.access.last_used + self._idle_seconds:
            return "it was idle"
        return "you closed it" if self.access.closed else ""


def _listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        raise PlasticityError(
            f"The page cannot listen on {address}, port {port}: {error.strerror}. Try another "
            "--port, and check the setting web.lan_address."
        ) from None


def _own_address() -> str:
    """Connecting a UDP socket sends nothing, but picks the address that a packet would leave by."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        return "" if probe.connect_ex(_NOWHERE) else str(probe.getsockname()[0])
