"""Reject proposals or cards by id."""

import click

from plasticity.app.decisions import decide
from plasticity.app.queue import named, update_queue
from plasticity.cli import cards, consent, json_command, notice, open_store
from plasticity.domain.describe import count
from plasticity.review.decisions import decision


@json_command
@click.argument("ids", nargs=-1, required=True)
def command(ids: tuple[str, ...], as_json: bool) -> None:
    consent.require_owner()
    store = open_store()
    notice(*update_queue(store).problems)
    picked = {proposal.key: proposal for name in ids for proposal in named(store, name)}.values()
    for proposal in picked:
        cards.show_line(proposal, err=as_json)
    channel = consent.confirm(f"\nReject {count(len(picked), 'proposal')}?")
    made = [decision(proposal, "reject") for proposal in picked]
    cards.finish(store, decide(store, made, channel), as_json)
