"""Set up matching by meaning: fetch its model, and embed learnings and lessons."""

import click

from plasticity.cli import embedder
from plasticity.cli.context import open_store
from plasticity.cli.output import answer, json_option
from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import MatchSettings
from plasticity.store import vector_index


@click.command()
@json_option
def command(as_json: bool) -> None:
    store = open_store()
    settings = store.config[MatchSettings]
    if settings.semantic.lower() == "off":
        raise PlasticityError("It is switched off. Run: plasticity config match.semantic async")
    embedder.prepare(store)
    mode, name = vector_index.mode(store), settings.embedder
    line = f"Matching by meaning is on ({mode}), with {name}."
    answer(as_json, {"mode": mode, "embedder": name}, line)
