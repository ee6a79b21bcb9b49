"""Puts the pages together behind the access check."""

import sqlite3

from flask import Flask, Response, jsonify, make_response, request
from werkzeug.exceptions import HTTPException

from plasticity.app.owner import OwnerAbsent
from plasticity.domain.errors import PlasticityError
from plasticity.store.database import explain
from plasticity.web import access, pages, visit
from plasticity.web.rendering import render

REQUEST_LIMIT = 4 * 1024 * 1024


def create_app(site: visit.Site) -> Flask:
    app = Flask("plasticity.web")
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_LIMIT
    app.extensions["site"] = site
    app.before_request(site.access.admit)
    app.after_request(access.protect)
    app.teardown_request(visit.close_store)
    for blueprint in pages.blueprints():
        app.register_blueprint(blueprint)

    @app.post("/stop")
    def stop() -> dict[str, bool]:
        site.access.closed = True
        return {"stopped": True}

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return _problem(error.description or error.name, error.code or 500)

    @app.errorhandler(OwnerAbsent)
    def forbidden(error: OwnerAbsent) -> Response:
        return _problem(str(error), 403)

    @app.errorhandler(PlasticityError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> Response:
        return _problem(str(error), 409)

    @app.errorhandler(sqlite3.OperationalError)
    def unusable(error: sqlite3.Error) -> Response:
        return _problem(explain(error, site.paths.database), 503)

    return app


def _problem(message: str, status: int) -> Response:
    """It carries no secret, as strangers get it too."""
    if request.method == "GET":
        return make_response(render("problem.html", message=message), status)
    return make_response(jsonify(problem=message), status)
