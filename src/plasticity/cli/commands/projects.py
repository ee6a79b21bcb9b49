"""List projects, each with its sessions and learnings."""

from plasticity.app.learnings import projects
from plasticity.cli import emit, json_command, open_store, table


@json_command
def command(as_json: bool) -> None:
    rows = projects(open_store())
    if as_json:
        emit(rows)
    else:
        table([key.upper() for key in rows[0]], (list(row.values()) for row in rows))
