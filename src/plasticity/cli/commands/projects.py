"""List projects, each with its sessions and learnings, or merge two."""

import click

from plasticity.app.learnings import merge_projects, project_named, projects
from plasticity.cli import consent, json_command, listing, open_store


@json_command
@click.option(
    "--merge",
    nargs=2,
    metavar="PROJECT INTO",
    help="Make two projects one, by id, name or folder. Asks first.",
)
def command(merge: tuple[str, str] | None, as_json: bool) -> None:
    store = open_store()
    if merge:
        part, whole = (project_named(store, name) for name in merge)
        if part == whole:
            raise click.UsageError("Those are already one project.")
        consent.require_owner()
        consent.confirm(
            f"Merge {part.name} ({part.id}) into {whole.name} ({whole.id})? "
            "The learnings of each will hold in both, and this cannot be undone."
        )
        merge_projects(store, part, whole)
    rows = projects(store)
    listing(as_json, rows, ",".join(rows[0]).upper(), [list(row.values()) for row in rows])
