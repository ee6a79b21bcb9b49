"""Change a learning in your editor."""

import click

from plasticity.cli import consent
from plasticity.cli.context import open_store
from plasticity.cli.editor import edit_until_valid
from plasticity.cli.output import json_option, notice
from plasticity.domain.proposal import Proposal
from plasticity.learn import owner
from plasticity.review.checks import Checker
from plasticity.store import files


@click.command()
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    consent.require_owner()
    store = open_store()
    current = store.learnings.get(name)
    content = files.read_bytes(store.paths.learning(current.learning.id))

    def accept(source: str) -> Proposal:
        proposal = owner.edit(store, name, source)
        Checker(store).check(proposal)
        return proposal

    if proposal := edit_until_valid(
        content.decode(errors="replace") if content else current.source, accept
    ):
        consent.ask_and_apply(store, [proposal], as_json)
    else:
        notice("Nothing was changed.")
