"""The insights page."""

from flask import Blueprint, request

from plasticity.features.insights.report import insights
from plasticity.web.visit import open_store, page

blueprint = Blueprint("insights", __name__)

_RANGES = {7: "7 days", 30: "30 days", 90: "90 days", 0: "All time"}


@blueprint.get("/insights")
def show() -> str:
    days = request.args.get("days", 0, type=int)
    days = days if days in _RANGES else 0
    by = "machine" if request.args.get("by") == "machine" else "project"
    return page("insights", insights=insights(open_store(), days), days=days, ranges=_RANGES, by=by)
