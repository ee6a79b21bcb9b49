"""Replay a learning or a proposal over your past sessions."""

import click

from plasticity.app.queue import learning_to_replay, update_queue
from plasticity.cli import cards, emit, json_command, open_store, say
from plasticity.domain import describe
from plasticity.rules.backtest import backtest


@json_command
@click.argument("name", metavar="ID")
def command(name: str, as_json: bool) -> None:
    store = open_store()
    learning = learning_to_replay(store, update_queue(store), name)
    (result,) = backtest(store, [learning])
    if as_json:
        emit({"id": learning.id, **result.summary()})
        return
    say(learning.text, bold=True)
    names = store.sessions.project_names()
    say(f"{describe.trigger(learning)}. {describe.scope(learning, names)}.")
    cards.show_backtest(result, "", examples=len(result.examples))
