"""Stop delivering learnings, and remove their files."""

import click

from plasticity.app import learnings
from plasticity.cli import consent, json_command, open_store


@json_command
@click.argument("ids", nargs=-1, required=True)
def command(ids: tuple[str, ...], as_json: bool) -> None:
    store = open_store()
    proposals = [learnings.retire(store, name) for name in dict.fromkeys(ids)]
    consent.ask_and_apply(store, proposals, as_json)
