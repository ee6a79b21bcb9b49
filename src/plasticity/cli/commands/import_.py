"""Turn another tool's instincts, rules or notes into proposals.

PATH is a file or a folder: instincts, Sinapsis' JSON, hookify rules, learned notes, memory notes,
a CLAUDE.md or AGENTS.md, or a Plasticity export. Importing twice adds nothing.
"""

from collections import Counter
from pathlib import Path

import click

from plasticity.app.home import current_folder, resolve_scope
from plasticity.cli import emit, json_option, open_store, say, table
from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.features.interchange.importing import Imported, import_paths
from plasticity.learn.projects import project_of


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
@click.option("--scope", help="Override the scope: global, project (this one), or an id or name.")
@json_option
def command(paths: tuple[Path, ...], scope: str | None, as_json: bool) -> None:
    given = [path.expanduser() for path in paths]
    if missing := next((path for path in given if not path.exists()), None):
        raise PlasticityError(f"There is no file or folder {missing}.")
    store = open_store()
    imported = import_paths(
        store,
        [path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in given],
        here=project_of(current_folder()),
        scope=resolve_scope(store, scope) if scope else "",
    )
    if as_json:
        emit(imported.summary())
    else:
        show_imported(imported)
    if refusal := imported.refusal:
        reason = refusal.reason.rstrip(".")
        raise PlasticityError(f"Nothing was imported from {refusal.file.name}: {reason}.")


def show_imported(imported: Imported) -> None:
    for skip in imported.skipped:
        if not skip.repeat:
            verb = "Refused" if skip.refused else "Skipped"
            say(f"{verb} {skip.file}: {skip.reason.rstrip('.')}.")
    if repeats := sum(skip.repeat for skip in imported.skipped):
        say(f"Skipped {count(repeats, 'record')} that you already have; --json names each.")
    proposals = imported.proposals
    say(f"Found {count(imported.found, 'record')} and proposed {len(proposals):,}.", bold=True)
    if not proposals:
        return
    say(", ".join(f"{name} {number:,}" for name, number in imported.verdicts().items()) + "\n")
    cards = Counter(proposal.theme for proposal in proposals)
    table(("ITEMS", "CARD"), ((number, title) for title, number in sorted(cards.items())))
    say()
    for note in imported.notes:
        say(note, fg="yellow")
    for warning, number in Counter(w for proposal in proposals for w in proposal.warnings).items():
        if warning not in imported.notes:
            say(f"{count(number, 'item')}: {warning}", fg="yellow")
    for proposal in proposals:
        if proposal.locked:
            say(f"Locked {proposal.id}: {proposal.locked}.", fg="red")
    say("Nothing is in force until you approve it: plasticity review")
