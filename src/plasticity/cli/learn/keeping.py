"""`/learn TEXT` and `/learn keep`."""

from plasticity.cli import cards
from plasticity.cli.learn import deciding
from plasticity.cli.learn.request import CHANNEL, Request
from plasticity.cli.output import say
from plasticity.domain.errors import PlasticityError
from plasticity.learn import owner
from plasticity.review.apply import apply
from plasticity.review.checks import Checker
from plasticity.review.decisions import decision
from plasticity.review.digest import present
from plasticity.runtime.offers import DRAFT, OFFER, Offers
from plasticity.store.store import Store


def keep_words(store: Store, request: Request, text: str, scope: str = "") -> None:
    learning = owner.from_words(store, text, request.folder, scope)
    for each in (approved.learning for approved in store.in_force()):
        if (each.text, each.scope) == (learning.text, learning.scope) and each.level != "draft":
            say(f"That is already kept, as {each.id}.")
            return
    if not request.attended:
        proposal = owner.queue(store, learning, "It came from /learn in an unattended session.")
        say(f"Staged as {proposal.id}, and not in force. {deciding.UNATTENDED}")
        say(f"The owner confirms it with: /learn approve {proposal.id}")
        return
    proposal = owner.add(store, learning)
    Checker(store).check(proposal)
    items = present(store, [proposal], replay=False)  # A first backtest reads every transcript.
    deciding.report(store, request, items, apply(store, [proposal], CHANNEL))


def keep_offer(store: Store, request: Request) -> None:
    offers = request.offers(store)
    # `propose` knows its session only if the client told it.
    waiting = [offers, Offers(str(store.paths.state), "")]
    offer, draft = offers.get(OFFER), next(filter(None, (e.get(DRAFT) for e in waiting)), {})
    if not offer and not draft:
        raise PlasticityError("Nothing is waiting to be kept. Type /learn followed by the rule.")
    for each in waiting if request.attended else ():
        each.drop(OFFER, DRAFT)
    if not draft and "proposal" not in offer:
        keep_words(store, request, offer["text"])
        return
    wanted = draft or offer
    proposal = store.proposals.get(wanted["proposal"])
    # The owner may mean something other than a draft that the hook has not shown them.
    unsure = draft and (offer or proposal.locked)
    if request.attended and (unsure or not proposal.has_hash(wanted["hash"])):
        cards.show_item(present(store, [proposal])[0])
        offers.put(OFFER, {**wanted, "hash": proposal.hash})
        say("\nThis is the latest draft. To keep it, type /learn keep again.")
    else:
        deciding.carry_out(store, request, [decision(proposal, "approve")])
