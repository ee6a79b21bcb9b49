"""List projects, each with its sessions and learnings."""

from collections import Counter

import click

from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, table
from plasticity.domain.session import Project
from plasticity.runtime.rules import GLOBAL


@click.command()
@json_option
def command(as_json: bool) -> None:
    store = open_store()
    learnings = Counter(each.learning.scope for each in store.in_force())
    proposed = Counter(each.learning.scope for each in store.proposals.open() if each.learning)
    sessions = Counter(each.project for each in store.sessions.all())
    projects = {scope: Project(id=scope, name="") for scope in (GLOBAL, *learnings)}
    projects |= {each.id: each for each in store.sessions.projects()}
    rows = [
        {
            "id": p.id,
            "name": p.name,
            "sessions": sessions[p.id],
            "learnings": learnings[p.id],
            "proposals": proposed[p.id],
            "folder": p.folder,
        }
        for p in projects.values()
    ]
    if as_json:
        emit(rows)
    else:
        table([key.upper() for key in rows[0]], (list(row.values()) for row in rows))
