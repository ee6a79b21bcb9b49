"""Set up matching by meaning: fetch its model, and embed learnings and lessons."""

from plasticity.cli import answer, json_command, notice, open_store
from plasticity.domain import PlasticityError
from plasticity.domain.settings import MatchSettings
from plasticity.review.publish import publish
from plasticity.store import Store, vector_index


@json_command
def command(as_json: bool) -> None:
    store = open_store()
    settings = store.config[MatchSettings]
    if settings.semantic.lower() == "off":
        raise PlasticityError("It is switched off. Run: plasticity config match.semantic async")
    prepare(store)
    mode, name = vector_index.mode(store), settings.embedder
    line = f"Matching by meaning is on ({mode}), with {name}."
    answer(as_json, {"mode": mode, "embedder": name}, line)


def prepare(store: Store) -> None:
    """Publishing embeds the learnings and lessons, and registers the async hook."""
    vector_index.fetch_model(store)
    publish(store)


def prepare_if_due(store: Store) -> None:
    """Installing the extra is the request for its model. Without it, words are still matched."""
    if vector_index.is_due(store):
        notice(f"Fetching the embedding model {store.config[MatchSettings].embedder}, once.")
        try:
            prepare(store)
        except PlasticityError as error:
            notice(str(error))
