"""The verbs of `/learn` that decide on proposals, and keep a rule."""

import os
import re
from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.app import decisions, learnings, owner
from plasticity.app.queue import update_queue, updated_digest
from plasticity.cli import cards, say
from plasticity.cli.learn import LearnRequest
from plasticity.domain import PlasticityError
from plasticity.domain.proposal import Decision, Proposal, Verdict
from plasticity.learn.teaching import Taught, from_words
from plasticity.review.apply import Outcome, decision_name
from plasticity.review.decisions import decision
from plasticity.review.digest import Card
from plasticity.review.items import Item, present
from plasticity.runtime.offers import DRAFT, KEPT, OFFER, SHOWN, Offers
from plasticity.store import Store

_VERDICTS: dict[str, Verdict] = {"approve": "approve", "reject": "reject", "defer": "defer"}
_THE_LAST = re.compile(
    r"(that|this|it|(the |my )?last( one| change| decision)?)( please)?\.?", re.I
)


class Deciding:
    def __init__(self, store: Store, request: LearnRequest) -> None:
        self.store, self.request = store, request
        self.channel = owner.session(request.attended, request.host)
        self.offers = Offers(str(store.paths.state), request.session)

    def decide(self, verb: str, names: list[str]) -> bool:
        """False if `names` are not what the verb takes, as in `apply migrations first`."""
        verdict = _VERDICTS.get(verb, "approve")
        if verb == "keep" and not names:
            self.keep_offer()
        elif verb == "keep" and self._is_prose(names):
            return False
        elif verb == "undo":
            if not self._names_decisions(names):
                return False
            self.take_back([] if _THE_LAST.fullmatch(" ".join(names)) else names)
        elif verb == "approve" and (form := self._with_form(names)):
            self.give_verdict([form], "approve", names[1].lower())
        elif verdict == "approve" and self._opens_unread(names):
            say(f"\nNothing was approved yet. To approve these: /learn {verb} {' '.join(names)}")
        elif (picked := self.find_proposals(names, verdict)) is None:
            return False
        elif names and not picked:
            say("Nothing was changed.")
        elif verb == "apply":
            self.apply_staged(picked)
        else:
            self.give_verdict(picked, verdict)
        return True

    def _is_prose(self, names: Sequence[str]) -> bool:
        """As in `keep all functions short`, for which the queue need not be brought up to date."""
        find, folder = self.store.proposals.find, self.store.paths.learnings
        words = (name for name in names if name.isalpha() and name != "all")
        return len(names) > 1 and not all(
            find(word) or os.path.exists(folder / f"{word}.md") for word in words
        )

    def _opens_unread(self, names: Sequence[str]) -> bool:
        """Show the cards that the owner would approve on their summaries alone."""
        shown = self.offers.get(SHOWN)
        groups = shown.get("groups", {})
        if not all(name in groups or self.store.proposals.find(name) for name in names):
            return False
        unread = [n for n in shown.get("unread", ()) if {n, shown["ids"][n], "all"} & {*names}]
        return self.open_cards(unread)

    def open_cards(self, names: Sequence[str]) -> bool:
        """Show in full what `/learn` listed under these numbers or ids. False if there is none."""
        shown = self.offers.get(SHOWN)
        by_name = {card: number for number, card in shown.get("ids", {}).items()}
        numbers = [by_name.get(name, name) for name in names]
        numbers = list(shown.get("ids", ())) if "all" in names else numbers
        if not numbers or not all(number in shown.get("ids", ()) for number in numbers):
            return False
        for number in numbers:
            waiting = list(filter(None, map(self.store.proposals.find, shown["groups"][number])))
            card = Card(shown["ids"][number], shown["titles"][number], present(self.store, waiting))
            cards.show_card(card, int(number))
            shown["hashes"] |= {proposal.id: proposal.hash for proposal in waiting}
        self.offers.put(
            SHOWN, {**shown, "unread": [n for n in shown["unread"] if n not in numbers]}
        )
        return True

    def _names_decisions(self, names: list[str]) -> bool:
        known = self.store.learnings.find, self.store.proposals.was_decided
        is_known = all(any(find(name) for find in known) for name in names)
        return is_known or bool(_THE_LAST.fullmatch(" ".join(names)))

    def _with_form(self, names: list[str]) -> Proposal | None:
        """The proposal in `ID FORM`, such as `grow-testing agent`."""
        proposal = self.store.proposals.find(names[0]) if len(names) == 2 else None
        return proposal if proposal and names[1].lower() in proposal.choices else None

    def show(self) -> None:
        digest = updated_digest(self.store)
        whole = cards.show_digest(digest, "/learn show")
        groups = {}
        for number, card in enumerate(digest.cards, 1):
            groups[str(number)] = groups[card.id] = [item.proposal.id for item in card.items]
        groups["all"] = [name for ids in groups.values() for name in ids]
        items = [item for card in digest.cards for item in card.items] + digest.deferred
        hashes = {item.proposal.id: item.proposal.hash for item in items}
        numbered = {str(number): card for number, card in enumerate(digest.cards, 1)}
        shown = {
            "ids": {number: card.id for number, card in numbered.items()},
            "titles": {number: card.title for number, card in numbered.items()},
            "unread": [number for number, card in numbered.items() if card not in whole],
        }
        self.offers.put(SHOWN, {"groups": groups, "hashes": hashes, **shown})
        if staged := self.store.proposals.staged():
            say(f"Staged: {', '.join(f'{made.verdict} {made.proposal}' for made in staged)}.")
            say("To carry those out: /learn apply")
        if items:
            say("Decide with /learn approve, reject or defer, then ids, card numbers or `all`.")
        say("To keep a rule of your own: /learn followed by the rule. For more: /learn help")

    def note_shown(self, proposal: Proposal) -> None:
        shown = self.offers.get(SHOWN)
        hashes = {**shown.get("hashes", {}), proposal.id: proposal.hash}
        self.offers.put(SHOWN, {**shown, "hashes": hashes})

    def find_proposals(self, names: Sequence[str], verdict: Verdict) -> list[Proposal] | None:
        """The proposals, or None if any word is neither an id nor a card that was shown here."""
        update_queue(self.store)
        groups = self.offers.get(SHOWN).get("groups", {})
        if not groups and any(name.startswith("card-") or name == "all" for name in names):
            raise PlasticityError("Nothing was changed. See the cards first, with: /learn")
        found: list[Proposal | None] = []
        for name in names:
            if name in groups and not self.store.proposals.find(name):
                waiting = filter(None, map(self.store.proposals.find, dict.fromkeys(groups[name])))
                # What was deferred since the cards were shown is no longer on them.
                pending = [proposal for proposal in waiting if proposal.status != "deferred"]
                found += cards.for_group(self.store, pending, verdict)
            else:
                found.append(self.store.proposals.find(name))
        return None if None in found else list({p.key: p for p in found if p}.values())

    def give_verdict(self, picked: list[Proposal], verdict: Verdict, form: str = "") -> None:
        if not picked:
            raise PlasticityError(
                f"Say what to {verdict}: /learn {verdict} ID. See the ids with /learn"
            )
        hashes = self.offers.get(SHOWN).get("hashes", {})
        made = [replace(decision(e, verdict, form), hash=hashes.get(e.id, e.hash)) for e in picked]
        self.carry_out(decisions.in_staged_forms(self.store, made))

    def apply_staged(self, picked: list[Proposal]) -> None:
        """With ids, only those; one that has no staged decision is approved."""
        staged = {saved.proposal: saved for saved in self.store.proposals.staged()}
        if picked:
            made = [staged.get(proposal.id) or decision(proposal, "approve") for proposal in picked]
        else:
            made = [
                saved
                for saved in staged.values()
                if saved.verdict != "approve"
                or cards.for_group(
                    self.store, [self.store.proposals.get(saved.proposal)], "approve"
                )
            ]
        if not made:
            raise PlasticityError(
                "No decision is waiting to be applied. See the digest with /learn"
            )
        self.carry_out(made)

    def carry_out(self, made: list[Decision]) -> None:
        if not self.channel.owner_present:
            decisions.stage(self.store, made)
            for staged in made:
                say(f"Staged: {staged.verdict} {staged.proposal}")
            say(f"{owner.UNATTENDED} The owner confirms with /learn apply, or: plasticity apply")
            return
        items = decisions.approved_items(self.store, made)
        self.report(items, decisions.decide(self.store, made, self.channel))

    def report(self, items: list[Item], outcome: Outcome) -> None:
        """Show the exact text of what is now in force, and have the next prompt deliver it."""
        applied = {proposal.key for proposal in outcome.applied}
        for item in items:
            if item.proposal.key in applied:
                cards.show_item(item)
        say()
        cards.show_outcome(self.store, outcome, undo="/learn undo")
        in_force = [proposal.learning for proposal in outcome.applied if proposal.learning]
        said_now = {proposal.id for proposal in outcome.applied if proposal.source == "owner"}
        if due := [kept.id for kept in in_force if kept.when.always or kept.id in said_now]:
            self.offers.put(KEPT, {"ids": [*self.offers.get(KEPT).get("ids", ()), *due]})

    def take_back(self, names: Sequence[str]) -> None:
        if not self.channel.owner_present:
            raise PlasticityError(f"{self.channel.refusal} An undo cannot be staged.")
        entries = decisions.last_change(self.store)
        decided = {entry.proposal.id.lower() for entry in entries}
        changed = {step.learning.lower() for entry in entries for step in entry.steps}
        if names and {name.lower() for name in names} not in (decided, changed):
            last = ", ".join(decision_name(entry.proposal, entry.verdict) for entry in entries)
            raise PlasticityError(
                f"Nothing was changed: the last decision was {last}, and "
                "/learn undo takes back all of it. In a terminal, run: "
                f"plasticity retire {' '.join(names)}"
            )
        cards.show_outcome(self.store, decisions.undo(self.store, entries, self.channel))

    def keep_words(self, text: str, scope: str = "") -> None:
        self.keep(from_words(self.store, text, self.request.folder, scope))

    def keep(self, rule: Taught) -> None:
        if kept := learnings.already_kept(self.store, rule.learning):
            say(f"That is already kept, as {kept.id}.")
            return
        proposal = learnings.teach(self.store, rule, self.channel)
        if not self.channel.owner_present:
            say(f"Staged as {proposal.id}, and not in force. {owner.UNATTENDED}")
            say(f"The owner confirms it with: /learn approve {proposal.id}")
            return
        self.apply([proposal])

    def apply(self, proposals: Sequence[Proposal]) -> None:
        """Changes that the owner has just typed."""
        if not self.channel.owner_present:
            raise PlasticityError(f"{self.channel.refusal} This change cannot be staged.")
        items = present(self.store, proposals, replay="none")  # A first backtest is slow.
        self.report(items, decisions.apply(self.store, proposals, self.channel))

    def keep_offer(self) -> None:
        # `propose` knows its session only if the client told it.
        waiting = [self.offers, Offers(str(self.store.paths.state), "")]
        offer, draft = (
            self.offers.get(OFFER),
            next(filter(None, (e.get(DRAFT) for e in waiting)), {}),
        )
        if not offer and not draft:
            raise PlasticityError(
                "Nothing is waiting to be kept. Type /learn followed by the rule."
            )
        for source in waiting if self.channel.owner_present else ():
            source.drop(OFFER, DRAFT)
        if not draft and "proposal" not in offer:
            self.keep_words(offer["text"])
            return
        wanted = draft or offer
        proposal = self.store.proposals.get(wanted["proposal"])
        # The owner may mean something other than a draft that the hook has not shown them.
        unsure = draft and (offer or proposal.locked)
        if self.channel.owner_present and (unsure or not proposal.has_hash(wanted["hash"])):
            cards.show_item(present(self.store, [proposal])[0])
            self.offers.put(OFFER, {**wanted, "hash": proposal.hash})
            say("\nThis is the latest draft. To keep it, type /learn keep again.")
        else:
            self.carry_out([decision(proposal, "approve")])
