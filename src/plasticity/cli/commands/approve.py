"""Approve proposals or cards by id, or the whole queue."""

import click
from msgspec.structs import replace

from plasticity.app.decisions import approved_items, decide, in_staged_forms
from plasticity.app.queue import named, update_queue
from plasticity.cli import cards, consent, json_command, notice, open_store
from plasticity.domain.describe import count
from plasticity.domain.proposal import Proposal
from plasticity.learn import protection
from plasticity.review.apply import Outcome
from plasticity.review.decisions import chosen, decision
from plasticity.store import Store


@json_command
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="The whole queue, apart from locked items.")
@click.option(
    "--as", "form", default="", help="The form to pick where there is a choice, as in `evolve`."
)
def command(ids: tuple[str, ...], everything: bool, form: str, as_json: bool) -> None:
    if bool(ids) == everything:
        raise click.UsageError("Give ids or --all.")
    consent.require_owner()
    store = open_store()
    queue = update_queue(store)
    notice(*queue.problems)
    given = [proposal for name in ids for proposal in _named(store, name, form)]
    picked = given if ids else _group(store, queue.proposals, form)
    picked = list({proposal.key: proposal for proposal in picked}.values())
    if not picked:
        notice("There is nothing to approve.")
        cards.finish(store, Outcome(), as_json)
        return
    made = in_staged_forms(store, [decision(proposal, "approve", form) for proposal in picked])
    for item in approved_items(store, made):
        cards.show_item(item, err=as_json)
    outcome = decide(store, made, consent.confirm(f"\nApprove {count(len(picked), 'proposal')}?"))
    cards.finish(store, outcome, as_json)


def _named(store: Store, name: str, form: str) -> list[Proposal]:
    found = named(store, name)
    return found if store.proposals.find(name) else _group(store, found, form)


def _group(store: Store, proposals: list[Proposal], form: str) -> list[Proposal]:
    """Another form may remove a protection that the usual one leaves."""
    judged = [
        replace(p, locked=p.locked or protection.locked(store, chosen(p, form)).locked)
        if form in p.choices
        else p
        for p in proposals
    ]
    return cards.for_group(store, judged, "approve")
