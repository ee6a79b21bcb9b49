"""Replay a learning or a proposal over your past sessions."""

import click

from plasticity.cli import cards
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, say
from plasticity.domain import describe
from plasticity.domain.errors import PlasticityError
from plasticity.domain.learning import Learning
from plasticity.review.checks import Checker
from plasticity.review.queue import refresh
from plasticity.rules.backtest import backtest
from plasticity.store.store import Store


@click.command()
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    store = open_store()
    learning = _named(store, name)
    (result,) = backtest(store, [learning])
    if as_json:
        emit({"id": learning.id, **result.summary()})
        return
    say(learning.text, bold=True)
    names = store.sessions.project_names()
    say(f"{describe.trigger(learning)}. {describe.scope(learning, names)}.")
    cards.show_backtest(result, "", examples=len(result.examples))


def _named(store: Store, name: str) -> Learning:
    """A waiting edit has its learning's id, and is what the owner has to decide on."""
    queue = refresh(store)
    proposal, approved = store.proposals.find(name), store.learnings.find(name)
    if proposal and proposal.learning:
        if proposal.learning.when.on_tools:
            Checker(store).check(proposal)  # A bad pattern would only seem never to fire.
        return proposal.learning
    if approved:
        return approved.learning
    if proposal:
        raise PlasticityError(f"{name} puts no learning in force, so it has no trigger to replay.")
    raise PlasticityError(
        queue.problem_with(name)
        or f"There is no learning or proposal {name!r}. See: plasticity list, or proposals"
    )
