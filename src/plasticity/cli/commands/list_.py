"""List the learnings in force."""

import click

from plasticity.app.home import find_scope, in_force
from plasticity.cli import json_command, listing, open_store
from plasticity.domain.learning import Approved, as_written


@json_command
@click.option("--scope", help="global, project (this one), or a project's id or name.")
@click.option("--domain", help="Only this domain.")
def command(scope: str | None, domain: str | None, as_json: bool) -> None:
    store = open_store()
    approvals = in_force(store, find_scope(store, scope) if scope else "", (domain or "").lower())
    names = store.sessions.project_names() | {"global": "global"}
    rows = [
        (e.id, e.level, e.domain, names.get(e.scope, e.scope), f"{trust:.2f}", e.text)
        for e, trust in ((a.learning, a.confidence) for a in approvals)
    ]
    summaries = [_summary(approved) for approved in approvals] if as_json else None
    empty = "There are no learnings yet. Start with: plasticity review, or plasticity add"
    listing(as_json, summaries, "ID,LEVEL,DOMAIN,SCOPE,CONF.,TEXT", rows, empty)


def _summary(approved: Approved) -> dict[str, object]:
    names = ("id", "text", "level", "scope", "domain", "action")
    fields = {name: getattr(approved.learning, name) for name in names}
    return {**fields, "confidence": approved.confidence, "when": as_written(approved.learning.when)}
