"""Fetches the `semantic` extra's model when it is first needed."""

from plasticity.cli.output import notice
from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import MatchSettings
from plasticity.review.publish import publish
from plasticity.store import vector_index
from plasticity.store.store import Store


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
