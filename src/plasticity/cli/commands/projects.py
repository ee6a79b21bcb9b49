"""List projects, each with its sessions and learnings."""

from plasticity.app.learnings import projects
from plasticity.cli import json_command, listing, open_store


@json_command
def command(as_json: bool) -> None:
    rows = projects(open_store())
    listing(as_json, rows, ",".join(rows[0]).upper(), [list(row.values()) for row in rows])
