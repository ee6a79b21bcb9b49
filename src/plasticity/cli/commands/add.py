"""Write a learning of your own.

Without a trigger, its words choose one: a check if a program can hold it, or else the files and
commands that it names. Failing those it is always on, or gets keywords if that block is full.
"""

from typing import Any

from plasticity.app import learnings
from plasticity.cli import consent, json_command, open_store
from plasticity.cli.learning_options import learning_from, learning_options


@json_command
@learning_options
def command(as_json: bool, **given: Any) -> None:
    consent.require_owner()
    store = open_store()
    consent.ask_and_apply(store, [learnings.add(store, *learning_from(store, given))], as_json)
