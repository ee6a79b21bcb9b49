"""The marking page of the audit: is each sampled candidate real?"""

import msgspec
from flask import Blueprint

from plasticity.features.insights import audit
from plasticity.web.visit import open_store, page, render, sent

blueprint = Blueprint("audit", __name__)


class MarkedCandidate(msgspec.Struct):
    key: str
    real: bool


@blueprint.get("/audit")
def show() -> str:
    store = open_store()
    return page("audit", sample=audit.sample(store), report=audit.report(store))


@blueprint.post("/audit/marks")
def mark() -> dict[str, str]:
    store, made = open_store(), sent(MarkedCandidate)
    audit.mark(store, made.key, made.real)
    return {"html": render("audit_report.html", report=audit.report(store))}


@blueprint.post("/audit/restart")
def restart() -> dict[str, bool]:
    audit.restart(open_store())
    return {"restarted": True}
