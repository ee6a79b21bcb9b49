"""List the packs of agent roles, domains and thresholds, or choose those to use.

The default pack is always in use. Your own go in `packs/NAME.toml`, beside `config.toml`. A pack
shapes what is proposed, and delivers nothing by itself.
"""

import click

from plasticity.cli import json_command, listing, open_store
from plasticity.features.feedback import packs


@json_command
@click.option("--use", multiple=True, metavar="NAME", help="Start using this pack.")
@click.option("--drop", multiple=True, metavar="NAME", help="Stop using this pack.")
def command(use: tuple[str, ...], drop: tuple[str, ...], as_json: bool) -> None:
    found = packs.choose(open_store(), use, drop)
    rows = [(p["name"], "yes" if p["in_use"] else "no", p["description"]) for p in found]
    listing(as_json, found, "PACK,IN USE,FOR", rows)
