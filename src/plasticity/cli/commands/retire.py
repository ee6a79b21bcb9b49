"""Stop delivering learnings, and remove their files."""

import click

from plasticity.cli import consent
from plasticity.cli.context import open_store
from plasticity.cli.output import json_option
from plasticity.learn import owner


@click.command()
@click.argument("ids", nargs=-1, required=True)
@json_option
def command(ids: tuple[str, ...], as_json: bool) -> None:
    store = open_store()
    consent.ask_and_apply(
        store, [owner.retire(store, name) for name in dict.fromkeys(ids)], as_json
    )
