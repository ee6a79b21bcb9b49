"""Draft a learning for the owner to confirm. This is how an agent adds one.

It takes the flags of `add`, and puts nothing in force.
"""

from typing import Any

from plasticity import hosts
from plasticity.app import learnings
from plasticity.cli import cards, clean, emit, json_command, open_store, say
from plasticity.cli.learning_options import learning_from, learning_options
from plasticity.review.items import present
from plasticity.runtime.offers import DRAFT, Offers


@json_command
@learning_options
def command(as_json: bool, **given: Any) -> None:
    store = open_store()
    proposal = learnings.draft(store, *learning_from(store, given))
    (item,) = present(store, [proposal], replay="all" if as_json else "glance")
    draft = {"proposal": proposal.id, "hash": proposal.hash, "text": clean(proposal.text)}
    offers = Offers(str(store.paths.state), hosts.session_id())
    offers.put(DRAFT, {**draft, "trigger": clean(cards.reach(item))})
    if as_json:
        emit(item.summary())
        return
    cards.show_item(item)
    say(
        "\nThis is only proposed. The owner confirms it by typing /learn keep in the session, "
        f"or in a terminal with: plasticity approve {proposal.id}"
    )
