"""Walk through the digest: approve, reject, defer or edit."""

import dataclasses
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress

import click

from plasticity.app import owner
from plasticity.app.decisions import decide, in_staged_forms
from plasticity.app.queue import updated_digest
from plasticity.cli import cards, consent, emit, json_command, notice, open_store, page, say
from plasticity.cli.consent import edit_until_valid
from plasticity.domain import PlasticityError
from plasticity.domain.proposal import Decision, Proposal, Verdict
from plasticity.learn import unsafe_content
from plasticity.review import decisions
from plasticity.review.digest import Card
from plasticity.review.items import Item, present
from plasticity.store import Store

_VERDICTS: dict[str, Verdict] = {"a": "approve", "r": "reject", "d": "defer"}
_FORMS = {
    "skill": "[S]kill",
    "command": "[C]ommand",
    "agent": "[A]gent",
    "rule": "passive [R]ule",
    "enrich": "[E]nrich a skill",
    "promote": "[P]romote to global",
}


class _Quit(Exception):
    pass


def walk(store: Store, shown: Sequence[Card]) -> list[Decision]:
    """Quitting keeps the decisions made so far."""
    made: list[Decision] = []
    with suppress(_Quit):
        for number, card in enumerate(shown, 1):
            # Each cluster needs its own form, and is shown when its turn comes.
            by_item = len(card.items) > 1 and any(_has_forms(i.proposal) for i in card.items)
            if cards.is_bulk(card) and not by_item:
                cards.show_summary(card, number)
            else:
                cards.show_card(dataclasses.replace(card, items=[]) if by_item else card, number)
            for decision in _card(store, card, number, by_item):
                made.append(decision)
    return made


def _prompt(question: str, keys: str, default: str) -> str:
    while True:
        answer = str(click.prompt(f"\n{question}, [q]uit", default=default)).strip().lower()[:1]
        if answer == "q":
            raise _Quit
        if answer in keys + default:
            return answer


def _ask(question: str, keys: str) -> str:
    return _prompt(f"{question}, [s]kip", keys, "s")


def _card(store: Store, card: Card, number: int, by_item: bool) -> Iterator[Decision]:
    if len(card.items) == 1:
        yield from _item(store, card.items[0])
        return
    question = f"All {len(card.items)}: [a]pprove, [r]eject, [d]efer, or by [i]tem to edit"
    if by_item:
        answer = "i"
    elif not cards.is_bulk(card):
        answer = _ask(question, "ardie")
    elif (answer := _ask(f"{question}, [l]ist them", "ardiel")) in ("a", "l"):
        cards.show_card(card, number)  # Nothing is approved unseen.
        answer = _ask(question, "ardie")
    if verdict := _VERDICTS.get(answer):
        group = cards.for_group(store, [item.proposal for item in card.items], verdict)
        yield from in_staged_forms(store, [decisions.decision(p, verdict) for p in group])
    for item in card.items if answer in ("i", "e") else ():
        cards.show_item(item)
        yield from _item(store, item)


def _has_forms(proposal: Proposal) -> bool:
    return proposal.kind == "grow" and bool(proposal.choices)


def _item(store: Store, item: Item) -> Iterator[Decision]:
    proposal, choice = item.proposal, ""
    answer = "f" if _has_forms(proposal) else ""
    while answer not in (*_VERDICTS, "s"):
        before = decisions.chosen(proposal, choice).changes
        if answer == "f":
            choice = _form(proposal) if _has_forms(proposal) else _choice(proposal)
            if choice not in proposal.choices:
                yield from [decisions.decision(proposal, "reject")] if choice else []
                return
        elif answer == "e" and (changed := _edit(store, proposal, choice)):
            proposal, choice = changed, ""
            say("Your edit is saved in the queue. Approve it to put it in force.")
        picked = decisions.chosen(proposal, choice)
        if picked.changes != before:
            cards.show_item(present(store, [picked])[0])
        other = ", another [f]orm" if proposal.choices else ""
        answer = _ask(f"[a]pprove, [r]eject, [d]efer, [e]dit{other}", "ardef" if other else "arde")
        if answer == "a" and (refusal := unsafe_content.refusal(picked)):
            notice(f"{refusal}. It cannot be approved until you edit that.")
            answer = ""
    if answer in _VERDICTS:
        yield decisions.decision(proposal, _VERDICTS[answer], choice)


def _form(proposal: Proposal) -> str:
    """A form, `x` to skip the cluster for good, or nothing to leave it in the queue."""
    forms = {form[0]: form for form in _FORMS if form in proposal.choices}
    offered = ", ".join(_FORMS[form] for form in forms.values())
    answer = _prompt(f"{offered}, [X] to skip it for good, [l]ater", "x" + "".join(forms), "l")
    return {"x": "x", **forms}.get(answer, "")


def _choice(proposal: Proposal) -> str:
    names = list(proposal.choices)
    say("\n".join(f"  {number}. {name}" for number, name in enumerate(names, 1)))
    return names[int(click.prompt("Which", type=click.IntRange(1, len(names)), default=1)) - 1]


def _edit(store: Store, proposal: Proposal, choice: str) -> Proposal | None:
    text = decisions.editable(proposal, choice)
    if text is None:
        notice("It has no text to edit.")
        return None
    shown = decisions.decision(proposal, "approve", choice)
    return edit_until_valid(text, lambda source: decisions.save_edit(store, shown, source))


def _origin(_context: click.Context, _option: click.Parameter, value: str | None) -> str:
    if not value:
        return ""
    if found := re.fullmatch(r"(https?://[a-z0-9.-]+(?::\d+)?)/?", value.strip().lower()):
        return re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", found[1])
    raise click.BadParameter("give a scheme and a host, such as https://laptop.example.ts.net")


@json_command
@click.argument("ids", nargs=-1)
@click.option("--web", is_flag=True, help="Review on a private page in your browser.")
@click.option("--no-open", is_flag=True, help="Print the page's link and open no browser.")
@click.option("--lan", is_flag=True, help="Let a phone on this network reach it, over plain HTTP.")
@click.option("--port", type=click.IntRange(1, 65535), help="A fixed port, for a tunnel.")
@click.option("--origin", metavar="URL", callback=_origin, help="Where a tunnel serves the page.")
def command(
    ids: tuple[str, ...],
    web: bool,
    no_open: bool,
    lan: bool,
    port: int | None,
    origin: str,
    as_json: bool,
) -> None:
    needs_link = bool(no_open or lan or port or origin)
    if not web and not needs_link:
        consent.require_owner()
        store = open_store()
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            made = _decisions(store, ids)
        cards.finish(store, decide(store, made, owner.terminal()), as_json)
    elif ids or (lan and origin):
        raise click.UsageError("The page takes no ids, and only one of --lan and --origin.")
    elif consent.owner_present():
        store, here = open_store(), not (no_open or lan or origin)
        store.close()  # Each request opens its own.
        page.load().serve(
            store.paths, open_browser=here, lan=lan, port=port or 0, origin=origin, as_json=as_json
        )
    elif needs_link:
        raise PlasticityError(
            "The page was not started: its link can approve, so only the owner is shown one. Run "
            "this in a terminal outside your coding agent, or type /learn publish in a session."
        )
    else:
        open_store()  # The background page has nowhere to say that it cannot be opened.
        say(page.open_in_background(approving=False), err=as_json)
        if as_json:
            emit({"url": None, "phone_url": None})


def _decisions(store: Store, ids: tuple[str, ...]) -> list[Decision]:
    digest = updated_digest(store)
    notice(*digest.problems)
    shown = digest.cards
    if ids:
        items = present(store, [store.proposals.get(name) for name in ids])
        shown = [Card(item.proposal.id, item.proposal.theme, [item]) for item in items]
    elif digest.deferred:
        shown = [*shown, Card("deferred", "Deferred", digest.deferred)]
    if not shown:
        say("Nothing needs your decision. New cards come from: plasticity sweep")
    made = walk(store, shown)
    if shown:
        say("" if made else "Nothing was decided.")
    if not ids:
        cards.show_trials(digest)
    return made
