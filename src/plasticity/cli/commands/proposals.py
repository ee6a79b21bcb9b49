"""List the whole queue, new and edited files included."""

from plasticity.app.queue import update_queue
from plasticity.cli import json_command, listing, notice, open_store


@json_command
def command(as_json: bool) -> None:
    queue = update_queue(open_store())
    notice(*queue.problems)
    rows = [(p.id, p.kind, "locked" if p.locked else p.status, p.text) for p in queue.proposals]
    summaries = [proposal.summary() for proposal in queue.proposals]
    listing(as_json, summaries, "ID,KIND,STATUS,TEXT", rows, "The queue is empty.")
