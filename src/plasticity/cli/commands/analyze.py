"""Read what is new, and show what one session has led to.

Without SESSION it is the session that this runs in, or else the latest.
"""

import click

from plasticity import hosts
from plasticity.app.queue import items_from_session, update_queue
from plasticity.cli import cards, emit, json_command, open_store, say
from plasticity.domain.describe import count
from plasticity.jobs.sweep import sweep


@json_command
@click.argument("session", required=False)
def command(session: str | None, as_json: bool) -> None:
    store = open_store()
    sweep(store, days=1)
    items = items_from_session(store, update_queue(store).proposals, session or hosts.session_id())
    if as_json:
        emit([item.summary() for item in items])
        return
    say(f"{count(len(items), 'proposal')} from this session.")
    for item in items:
        cards.show_item(item)
    if items:
        say("\nDecide with /learn approve ID, or in a terminal: plasticity review")
