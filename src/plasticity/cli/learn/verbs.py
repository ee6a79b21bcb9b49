"""What each verb of `/learn` does, and what it prints."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from plasticity.app import decisions, owner, teaching
from plasticity.app.queue import update_queue, updated_digest
from plasticity.cli import cards
from plasticity.cli.output import say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.proposal import Decision, Proposal, Verdict
from plasticity.learn.owner import from_words
from plasticity.review.apply import Outcome
from plasticity.review.decisions import decision
from plasticity.review.digest import Item, present
from plasticity.runtime.offers import DRAFT, KEPT, OFFER, SHOWN, Offers
from plasticity.store.store import Store


class LearnRequest(msgspec.Struct, frozen=True):
    words: str
    session: str
    folder: str
    attended: bool
    """Whether the owner typed it. If not, nothing may be put in force."""

    def offers(self, store: Store) -> Offers:
        return Offers(str(store.paths.state), self.session)

    @property
    def channel(self) -> owner.Channel:
        return owner.session(self.attended)


def show(store: Store, request: LearnRequest) -> None:
    digest = updated_digest(store)
    cards.show_digest(digest)
    groups = {}
    for number, card in enumerate(digest.cards, 1):
        unlocked = [item.proposal.id for item in card.items if not item.proposal.locked]
        groups[str(number)] = groups[card.id] = unlocked
    groups["all"] = [name for ids in groups.values() for name in ids]
    items = [item for card in digest.cards for item in card.items] + digest.deferred
    hashes = {item.proposal.id: item.proposal.hash for item in items}
    request.offers(store).put(SHOWN, {"groups": groups, "hashes": hashes})
    if staged := store.proposals.staged():
        say(f"Staged: {', '.join(f'{made.verdict} {made.proposal}' for made in staged)}.")
        say("To carry those out: /learn apply")
    if items:
        say("Decide with /learn approve, reject or defer, then ids, card numbers or `all`.")
    say("To keep a rule of your own: /learn followed by the rule.")


def find_proposals(
    store: Store, request: LearnRequest, names: Sequence[str]
) -> list[Proposal] | None:
    """The proposals, or None if any word is neither an id nor a card that was shown here."""
    update_queue(store)
    groups = request.offers(store).get(SHOWN).get("groups", {})
    if not groups and any(name.startswith("card-") or name == "all" for name in names):
        raise PlasticityError("Nothing was changed. See the cards first, with: /learn")
    found: list[Proposal | None] = []
    for name in names:
        if name in groups and not store.proposals.find(name):
            found += filter(None, map(store.proposals.find, groups[name]))
        else:
            found.append(store.proposals.find(name))
    return None if None in found else list({p.key: p for p in found if p}.values())


def give_verdict(
    store: Store, request: LearnRequest, picked: list[Proposal], verdict: Verdict, form: str = ""
) -> None:
    if not picked:
        raise PlasticityError(
            f"Say what to {verdict}: /learn {verdict} ID. See the ids with /learn"
        )
    hashes = request.offers(store).get(SHOWN).get("hashes", {})
    made = [replace(decision(e, verdict, form), hash=hashes.get(e.id, e.hash)) for e in picked]
    carry_out(store, request, made)


def apply_staged(store: Store, request: LearnRequest, picked: list[Proposal]) -> None:
    """With ids, only those; one that has no staged decision is approved."""
    staged = {saved.proposal: saved for saved in store.proposals.staged()}
    if picked:
        made = [staged.get(proposal.id) or decision(proposal, "approve") for proposal in picked]
    else:
        made = [saved for saved in staged.values() if not _is_locked(store, saved)]
    if not made:
        raise PlasticityError("No decision is waiting to be applied. See the digest with /learn")
    carry_out(store, request, made)


def carry_out(store: Store, request: LearnRequest, made: list[Decision]) -> None:
    if not request.channel.owner_present:
        decisions.stage(store, made)
        for staged in made:
            say(f"Staged: {staged.verdict} {staged.proposal}")
        say(f"{owner.UNATTENDED} The owner confirms with /learn apply, or: plasticity apply")
        return
    items = decisions.approved_items(store, made)
    report(store, request, items, decisions.decide(store, made, request.channel))


def report(store: Store, request: LearnRequest, items: list[Item], outcome: Outcome) -> None:
    """Show the exact text of what is now in force, and have the next prompt deliver it."""
    applied = {proposal.key for proposal in outcome.applied}
    for item in items:
        if item.proposal.key in applied:
            cards.show_item(item)
    say()
    cards.show_outcome(store, outcome, undo="/learn undo")
    offers = request.offers(store)
    learnings = [proposal.learning for proposal in outcome.applied if proposal.learning]
    said_now = {proposal.id for proposal in outcome.applied if proposal.source == "owner"}
    if due := [kept.id for kept in learnings if kept.when.always or kept.id in said_now]:
        offers.put(KEPT, {"ids": [*offers.get(KEPT).get("ids", ()), *due]})


def take_back(store: Store, request: LearnRequest, names: Sequence[str]) -> None:
    if not request.channel.owner_present:
        raise PlasticityError(f"{request.channel.refusal} An undo cannot be staged.")
    entries = decisions.last_change(store)
    last = {step.learning.lower() for entry in entries for step in entry.steps}
    if names and {name.lower() for name in names} != last:
        raise PlasticityError(
            f"Nothing was changed: the last change was to {', '.join(sorted(last))}, and /learn "
            f"undo takes back all of it. In a terminal, run: plasticity retire {' '.join(names)}"
        )
    cards.show_outcome(store, decisions.undo(store, entries, request.channel))


def _is_locked(store: Store, staged: Decision) -> bool:
    proposal = store.proposals.get(staged.proposal)
    if locked := staged.verdict == "approve" and proposal.locked:
        say(f"Skipped {proposal.id}, which is locked: {locked}. Approve it by its id.")
    return bool(locked)


def keep_words(store: Store, request: LearnRequest, text: str, scope: str = "") -> None:
    learning = from_words(store, text, request.folder, scope)
    if kept := teaching.already_kept(store, learning):
        say(f"That is already kept, as {kept.id}.")
        return
    proposal = teaching.teach(store, learning, request.channel)
    if not request.channel.owner_present:
        say(f"Staged as {proposal.id}, and not in force. {owner.UNATTENDED}")
        say(f"The owner confirms it with: /learn approve {proposal.id}")
        return
    items = present(store, [proposal], replay=False)  # A first backtest reads every transcript.
    report(store, request, items, decisions.apply(store, [proposal], request.channel))


def keep_offer(store: Store, request: LearnRequest) -> None:
    offers = request.offers(store)
    # `propose` knows its session only if the client told it.
    waiting = [offers, Offers(str(store.paths.state), "")]
    offer, draft = offers.get(OFFER), next(filter(None, (e.get(DRAFT) for e in waiting)), {})
    if not offer and not draft:
        raise PlasticityError("Nothing is waiting to be kept. Type /learn followed by the rule.")
    for source in waiting if request.channel.owner_present else ():
        source.drop(OFFER, DRAFT)
    if not draft and "proposal" not in offer:
        keep_words(store, request, offer["text"])
        return
    wanted = draft or offer
    proposal = store.proposals.get(wanted["proposal"])
    # The owner may mean something other than a draft that the hook has not shown them.
    unsure = draft and (offer or proposal.locked)
    if request.channel.owner_present and (unsure or not proposal.has_hash(wanted["hash"])):
        cards.show_item(present(store, [proposal])[0])
        offers.put(OFFER, {**wanted, "hash": proposal.hash})
        say("\nThis is the latest draft. To keep it, type /learn keep again.")
    else:
        carry_out(store, request, [decision(proposal, "approve")])
