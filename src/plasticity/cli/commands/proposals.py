"""List the whole queue, new and edited files included."""

from plasticity.app.queue import update_queue
from plasticity.cli import emit, json_command, notice, open_store, say, table


@json_command
def command(as_json: bool) -> None:
    queue = update_queue(open_store())
    notice(*queue.problems)
    if as_json:
        emit([proposal.summary() for proposal in queue.proposals])
    elif queue.proposals:
        rows = ((p.id, p.kind, "locked" if p.locked else p.status, p.text) for p in queue.proposals)
        table(("ID", "KIND", "STATUS", "TEXT"), rows)
    else:
        say("The queue is empty.")
