"""`/learn` on the digest: show it, decide on it, and take a decision back."""

from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.cli import cards
from plasticity.cli.learn.request import CHANNEL, Request
from plasticity.cli.output import say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.proposal import Decision, Proposal, Verdict
from plasticity.review.apply import Outcome, last_applied, undo
from plasticity.review.decisions import chosen, decide, decision
from plasticity.review.digest import Item, build_digest, present
from plasticity.review.queue import refresh
from plasticity.runtime.offers import KEPT, SHOWN
from plasticity.store.store import Store

UNATTENDED = "Nobody is attending this session, so /learn can only stage."


def show(store: Store, request: Request) -> None:
    digest = build_digest(store)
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
        say(f"Staged: {', '.join(f'{each.verdict} {each.proposal}' for each in staged)}.")
        say("To carry those out: /learn apply")
    if items:
        say("Decide with /learn approve, reject or defer, then ids, card numbers or `all`.")
    say("To keep a rule of your own: /learn followed by the rule.")


def named(store: Store, request: Request, names: Sequence[str]) -> list[Proposal] | None:
    """The proposals, or None if any word is neither an id nor a card that was shown here."""
    refresh(store)
    groups = request.offers(store).get(SHOWN).get("groups", {})
    if not groups and any(name.startswith("card-") or name == "all" for name in names):
        raise PlasticityError("Nothing was changed. See the cards first, with: /learn")
    found: list[Proposal | None] = []
    for name in names:
        if name in groups and not store.proposals.find(name):
            found += filter(None, map(store.proposals.find, groups[name]))
        else:
            found.append(store.proposals.find(name))
    return None if None in found else list({each.key: each for each in found if each}.values())


def settle(
    store: Store, request: Request, picked: list[Proposal], verdict: Verdict, form: str = ""
) -> None:
    if not picked:
        raise PlasticityError(
            f"Say what to {verdict}: /learn {verdict} ID. See the ids with /learn"
        )
    hashes = request.offers(store).get(SHOWN).get("hashes", {})
    made = [replace(decision(e, verdict, form), hash=hashes.get(e.id, e.hash)) for e in picked]
    carry_out(store, request, made)


def apply_staged(store: Store, request: Request, picked: list[Proposal]) -> None:
    """With ids, only those; one that has no staged decision is approved."""
    staged = {each.proposal: each for each in store.proposals.staged()}
    if picked:
        made = [staged.get(each.id) or decision(each, "approve") for each in picked]
    else:
        made = [each for each in staged.values() if not _is_locked(store, each)]
    if not made:
        raise PlasticityError("No decision is waiting to be applied. See the digest with /learn")
    carry_out(store, request, made)


def carry_out(store: Store, request: Request, made: list[Decision]) -> None:
    if not request.attended:
        for each in made:
            store.proposals.stage(each)
            say(f"Staged: {each.verdict} {each.proposal}")
        say(f"{UNATTENDED} The owner confirms with /learn apply, or: plasticity apply")
        return
    approved = [each for each in made if each.verdict == "approve"]
    items = present(store, [chosen(store.proposals.get(e.proposal), e.choice) for e in approved])
    report(store, request, items, decide(store, made, CHANNEL))


def report(store: Store, request: Request, items: list[Item], outcome: Outcome) -> None:
    """Show the exact text of what is now in force, and have the next prompt deliver it."""
    applied = {each.key for each in outcome.applied}
    for item in items:
        if item.proposal.key in applied:
            cards.show_item(item)
    say()
    cards.show_outcome(store, outcome, undo="/learn undo")
    offers = request.offers(store)
    learnings = [each.learning for each in outcome.applied if each.learning]
    said_now = {each.id for each in outcome.applied if each.source == "owner"}
    if due := [each.id for each in learnings if each.when.always or each.id in said_now]:
        offers.put(KEPT, {"ids": [*offers.get(KEPT).get("ids", ()), *due]})


def take_back(store: Store, request: Request, names: Sequence[str]) -> None:
    if not request.attended:
        raise PlasticityError(f"Nothing was changed. {UNATTENDED} An undo cannot be staged.")
    entries = last_applied(store)
    if not entries:
        raise PlasticityError("There is nothing to undo.")
    last = {step.learning.lower() for entry in entries for step in entry.steps}
    if names and {name.lower() for name in names} != last:
        raise PlasticityError(
            f"Nothing was changed: the last change was to {', '.join(sorted(last))}, and /learn "
            f"undo takes back all of it. In a terminal, run: plasticity retire {' '.join(names)}"
        )
    cards.show_outcome(store, undo(store, entries))


def _is_locked(store: Store, staged: Decision) -> bool:
    proposal = store.proposals.get(staged.proposal)
    if locked := staged.verdict == "approve" and proposal.locked:
        say(f"Skipped {proposal.id}, which is locked: {locked}. Approve it by its id.")
    return bool(locked)
