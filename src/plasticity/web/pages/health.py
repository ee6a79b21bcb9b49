"""The health page: the doctor's checks, worst first."""

from flask import Blueprint

from plasticity.app.health import check_health
from plasticity.web.visit import open_store, page

blueprint = Blueprint("health", __name__)


@blueprint.get("/health")
def show() -> str:
    checks = check_health(open_store())
    statuses = ("fail", "warn", "pass", "skip")
    return page("health", checks={s: [c for c in checks if c.status == s] for s in statuses})
