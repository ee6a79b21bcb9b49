"""Write learnings to a file: without loss, as instincts, or as a block in AGENTS.md.

Without FILE it prints. Evidence stays out, and a learning that holds a secret, a home path, an
e-mail address, a host name or a private address is withheld and named.
"""

import sys
from pathlib import Path
from typing import get_args

import click

from plasticity.app.home import current_folder, resolve_scope
from plasticity.cli import emit, json_command, notice, open_store, say
from plasticity.domain.describe import count
from plasticity.features.interchange.export import Export, Format, export, select, write
from plasticity.features.interchange.formats import bullets
from plasticity.learn import sharing
from plasticity.learn.projects import project_of
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import privacy


@json_command
@click.argument("file", required=False, type=Path)
@click.option("-o", "--output", type=Path, help="The same as FILE.")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(Format), case_sensitive=False),
    help="By default `block` for a CLAUDE.md or AGENTS.md, and else `plasticity`.",
)
@click.option("--scope", help="Only this scope: global, or project (this one).")
@click.option("--project", help="Only this project, by its id or name.")
@click.option("--domain", "domains", multiple=True, help="Only this domain.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Choice(privacy.ALLOWABLE, case_sensitive=False),
    help="Let this kind of private text through.",
)
@click.option("--force", is_flag=True, help="Replace a file that is not an earlier export.")
def command(
    file: Path | None,
    output: Path | None,
    form: Format | None,
    scope: str | None,
    project: str | None,
    domains: tuple[str, ...],
    allow: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    if file and output:
        raise click.UsageError("Give FILE or --output, and not both.")
    store, given = open_store(), file or output
    path = given.expanduser().absolute() if given and str(given) != "-" else None
    form = form or ("block" if path and bullets.FILE_NAME.fullmatch(path.name) else "plasticity")
    scopes = {resolve_scope(store, name) for name in (project or scope, scope) if name}
    if project and scope and scope.casefold() == "project":
        scopes = {resolve_scope(store, project)}
    if form == "block" and not scopes:  # One project's rule must not end up in another's file.
        scopes = {GLOBAL, project_of(str(path.parent) if path else current_folder(), store).id}
    made = export(store, select(store, scopes, domains), form, allow)
    if path:
        write(made, path, force)
    _report(made, path, as_json)


def _report(made: Export, path: Path | None, as_json: bool) -> None:
    for name, found in made.withheld.items():
        notice(f"Withheld {name} ({'; '.join(map(str, found))}). {sharing.way_out(name, found)}")
    if made.drafts:
        notice(f"Left out as drafts: {', '.join(made.drafts)}.")
    if as_json:
        withheld = [
            {"id": name, "kinds": sorted({item.kind for item in found})}
            for name, found in made.withheld.items()
        ]
        where = {"path": path} if path else {"text": made.text}
        lists = {"exported": made.exported, "withheld": withheld, "drafts": made.drafts}
        emit({"format": made.format, **lists, **where})
    elif path:
        say(f"Exported {count(len(made.exported), 'learning')} to {path}.")
    elif sys.stdout.isatty():
        say(made.text.rstrip("\n"))
    else:
        click.echo(made.text.encode(), nl=False)
