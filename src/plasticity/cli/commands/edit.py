"""Change a learning in your editor."""

import click

from plasticity.app import learnings
from plasticity.cli import consent, json_command, notice, open_store
from plasticity.store import files


@json_command
@click.argument("name", metavar="ID")
def command(name: str, as_json: bool) -> None:
    consent.require_owner()
    store = open_store()
    current = store.learnings.get(name)
    content = files.read_bytes(store.paths.learning(current.learning.id))
    source = content.decode(errors="replace") if content else current.source
    if proposal := consent.edit_until_valid(source, lambda text: learnings.edit(store, name, text)):
        consent.ask_and_apply(store, [proposal], as_json)
    else:
        notice("Nothing was changed.")
