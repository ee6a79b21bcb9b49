"""The health page: the doctor's checks, worst first."""

from flask import Blueprint

from plasticity.install.doctor.run import run_checks
from plasticity.install.installation import installation
from plasticity.web.visit import open_store, page

blueprint = Blueprint("health", __name__)


@blueprint.get("/health")
def show() -> str:
    store = open_store()
    checks = run_checks(store, installation(store))
    statuses = ("fail", "warn", "pass", "skip")
    return page("health", checks={s: [c for c in checks if c.status == s] for s in statuses})
