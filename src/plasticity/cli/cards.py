"""Shows cards, proposals and outcomes in the terminal."""

import io
import math
import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import click

from plasticity.app.decisions import budget_after
from plasticity.cli import clean, day, emit, notice, say
from plasticity.domain import PlasticityError, budget, confidence
from plasticity.domain.backtest import Backtest
from plasticity.domain.describe import count, explained
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import VERDICT_NOUNS, Proposal, Verdict
from plasticity.learn import owner
from plasticity.review.apply import Outcome, decision_name
from plasticity.review.decisions import kept_from_group
from plasticity.review.digest import Card, Digest
from plasticity.review.items import Item
from plasticity.store import INSTALLED, Store

_ADVICE = {
    "approve": ("Recommended", "green"),
    "ask": ("Your call", "yellow"),
    "reject": ("Not recommended", "red"),
}
_QUOTES_SHOWN = 2
_SHOWN_IN_FULL = 5  # Items on a card.
_MINUTES, _WORDS_A_MINUTE = 5, 240
_FRAME_WORDS = 80  # About what a digest says around its cards.


def show_digest(digest: Digest, opener: str = "plasticity digest") -> list[Card]:
    """Returns the cards that were shown in full. `opener` is the command that shows another."""
    notice(*digest.problems)
    whole, words = _fitting(digest.cards)
    minutes = count(math.ceil(words / _WORDS_A_MINUTE), "minute")
    length = f", about {minutes} to read" if digest.cards else ""
    say(f"Digest {digest.id}: {count(len(digest.cards), 'card')}{length}", bold=True)
    for number, card in enumerate(digest.cards, 1):
        (show_card if card in whole else show_summary)(card, number)
    if len(whole) < len(digest.cards):
        say(f"\nTo see all of a card: {opener} NUMBER")
    if digest.deferred:
        say("\nDeferred", bold=True)
        for item in digest.deferred[:_SHOWN_IN_FULL]:
            staged = f" (staged: {item.staged.verdict})" if item.staged else ""
            _wrapped(f"{item.proposal.id}{staged}: {owner.brief(item.proposal.text)}", "  ")
        if more := digest.deferred[_SHOWN_IN_FULL:]:
            say(f"  And {len(more):,} more: plasticity proposals")
    show_trials(digest)
    say()
    if digest.waiting:
        say(f"{count(digest.waiting, 'more proposal')} can wait: plasticity proposals")
    if digest.doubtful.count:
        _wrapped(digest.doubtful.sentence, "")
    say(f"Always-on block: {digest.budget_used:,} of {budget.LIMIT:,} characters.")
    if not digest.cards:
        say("Nothing needs your decision. New cards come from: plasticity sweep")
    return whole


def _fitting(cards: Sequence[Card]) -> tuple[list[Card], int]:
    """The best cards that there is time to read in full, and the words of the whole digest."""
    short = [_words(show_summary, card) for card in cards]
    whole, words = [], sum(short) + _FRAME_WORDS
    for card, summary in zip(cards, short, strict=True):
        more = _words(show_card, card) - summary
        if not is_bulk(card) and words + more <= _MINUTES * _WORDS_A_MINUTE:
            whole.append(card)
            words += more
    return whole, words


def _words(show: Callable[[Card, int], None], card: Card) -> int:
    with redirect_stdout(io.StringIO()) as screen:
        show(card, 0)
    return len(screen.getvalue().split())


def is_bulk(card: Card) -> bool:
    return len(card.items) > _SHOWN_IN_FULL


def show_summary(card: Card, number: int) -> None:
    """How its items are advised, and the first of them."""
    say(f"\n{number}. {card.title}", bold=True, fg="cyan")
    proposals = [item.proposal for item in card.items]
    counts = Counter(_ADVICE[proposal.advice][0].lower() for proposal in proposals)
    counts["locked"] = sum(bool(proposal.locked) for proposal in proposals)
    counts["with a warning"] = sum(bool(item.warnings) for item in card.items)
    counts["staged"] = sum(bool(item.staged) for item in card.items)
    split = ", ".join(f"{n:,} {label}" for label, n in counts.items() if n)
    _wrapped(f"{count(len(proposals), 'item')}: {split}. {card.id}", "  ", dim=True)
    _wrapped(("First: " if proposals[1:] else "") + owner.brief(proposals[0].text, 170), "  ")
    if warnings := Counter(warning for item in card.items for warning in item.warnings):
        _wrapped(f"Warning: {owner.brief(warnings.most_common(1)[0][0], 130)}", "  ! ", fg="yellow")


def show_line(proposal: Proposal, err: bool = False) -> None:
    _wrapped(f"{proposal.id}: {owner.brief(proposal.text, 200)}", "  ", err=err)


def cards_named(digest: Digest, names: Sequence[str]) -> list[tuple[Card, int]]:
    """Each with its number. A name is a number, a card's id or `all`."""
    numbered = [(card, number) for number, card in enumerate(digest.cards, 1)]
    found = []
    for name in (name.lower() for name in names):
        if not (cards := [(c, n) for c, n in numbered if name in (str(n), c.id, "all")]):
            raise PlasticityError(f"There is no card {name!r} among the {len(numbered)} shown.")
        found += cards
    return found


def show_trials(digest: Digest) -> None:
    if digest.trials:
        say("\nWorth a trial", bold=True)
    for trial in digest.trials:
        _wrapped(f"{trial.sentence} Start it with: {trial.command}", "  ")


def show_card(card: Card, number: int) -> None:
    say(f"\n{number}. {card.title}", bold=True, fg="cyan")
    brief = is_bulk(card)
    for item in card.items:
        show_item(item, brief=brief)
    if brief:
        say("\n  For an item's evidence: plasticity show ID", dim=True)


def show_item(item: Item, err: bool = False, brief: bool = False) -> None:
    """`brief` leaves out what only supports the item, and never any of what it would change."""
    proposal = item.proposal
    label, colour = _ADVICE[proposal.advice]
    summary = f" ({label.lower()}, {proposal.confidence:.2f})" if brief else ""
    say(f"\n  {proposal.kind} {proposal.id}{summary}", err=err, dim=True)
    _wrapped(proposal.text, "  ", err=err, bold=True)
    learning = proposal.learning
    if learning and learning.text != proposal.text and not item.diff:
        _wrapped(learning.text, "  ", err=err, bold=True)
    if item.trigger:
        _wrapped(reach(item), "    ", err=err)
    if item.trigger and learning:
        show_explained(learning, "    ", err)
    if item.unchecked:
        _wrapped(item.unchecked, "    ", err=err)
    if proposal.reason and not (brief and proposal.advice == "approve"):
        trust = f"Confidence {proposal.confidence:.2f}, {confidence.in_words(proposal.confidence)}."
        _wrapped(f"{label}: {proposal.reason} {trust}", "    ", err=err, fg=colour)
    is_detail = brief and learning and learning.action == "remind"
    backtest = item.backtest if item.shows_backtest and not is_detail else None
    if backtest:
        show_backtest(backtest, "    ", err)
    if backtest and backtest.unread:
        _wrapped(
            f"For all sessions: plasticity backtest {proposal.id}", "      ", err=err, dim=True
        )
    if item.machines:
        here_only = " The backtest covers only this machine." if backtest else ""
        _wrapped(f"Seen on {', '.join(item.machines)}.{here_only}", "    ", err=err)
    if proposal.choices:
        forms = ", ".join(proposal.choices)
        _wrapped(f"Other forms: {forms} (plasticity review {proposal.id})", "    ", err=err)
    quotes = {seen.quote: seen for seen in reversed(proposal.evidence) if seen.quote}
    for seen in list(quotes.values())[::-1][: 0 if brief else _QUOTES_SHOWN]:
        context = f" ({seen.context})" if seen.context else ""
        dated = f"{day(seen.at)} " if seen.at else ""
        _wrapped(f'{dated}"{seen.quote}"{context}', "    > ", err=err, dim=True)
    if item.staged:
        _wrapped(
            f"Your {VERDICT_NOUNS[item.staged.verdict]} is staged.", "    ", err=err, fg="cyan"
        )
    if proposal.locked:
        _wrapped(f"Locked out of bulk approval: {proposal.locked}.", "    ! ", err=err, fg="red")
    for warning in item.warnings:
        _wrapped(f"Warning: {warning}", "    ! ", err=err, fg="yellow")
    show_diff(item.diff, err)


def for_group(store: Store, proposals: Sequence[Proposal], verdict: Verdict) -> list[Proposal]:
    """Those that one verdict on them all decides. The owner is told of the others."""
    staged, kept = {made.proposal: made for made in store.proposals.staged()}, []
    for proposal in proposals:
        if why := kept_from_group(proposal, verdict, staged.get(proposal.id)):
            notice(f"Skipped {proposal.id}, which {why}. {verdict.capitalize()} it by its id.")
        else:
            kept.append(proposal)
    return kept


def reach(item: Item) -> str:
    """When, where and with what authority the learning would be delivered."""
    learning = item.proposal.learning
    level = f" Level: {learning.level}." if learning and learning.level != "confirmed" else ""
    return f"{item.trigger}. {item.scope}.{level}"


def show_explained(learning: Learning, indent: str = "", err: bool = False) -> None:
    for label, sentence in explained(learning).items():
        _wrapped(f"{label}: {sentence}", indent, err=err)


def show_backtest(
    result: Backtest, indent: str, err: bool = False, examples: int = _QUOTES_SHOWN
) -> None:
    _wrapped(f"Backtest: {result.sentence}.", indent, err=err)
    # The last is of another outcome than the first, if there is one.
    shown = dict.fromkeys(result.examples[: examples - 1] + result.examples[-1:])
    for example in shown:
        label = f"{example.outcome}: " if example.outcome else ""
        _wrapped(f"{day(example.at)} {label}{example.text}", f"{indent}  ", err=err, dim=True)


def show_diff(diff: str, err: bool = False) -> None:
    for line in diff.split("\n") if diff else ():
        say(f"    {line}", err=err, fg={"+": "green", "-": "red"}.get(line[:1]))


def finish(store: Store, outcome: Outcome, as_json: bool = False) -> None:
    """Report an outcome, and exit 1 if any of it failed."""
    if as_json:
        emit(outcome.summary())
        notice(*outcome.notes)
    else:
        show_outcome(store, outcome)
    if outcome.failed:
        raise click.exceptions.Exit(1)


def show_outcome(store: Store, outcome: Outcome, undo: str = "plasticity undo") -> None:
    for label in ("Applied", "Rejected", "Deferred"):
        for proposal in getattr(outcome, label.lower()):
            say(f"{label}: {proposal.kind} {proposal.id}")
    for proposal in outcome.undone:
        say(f"Undone: {decision_name(proposal, outcome.undone_verdicts[proposal.key])}")
        _wrapped(owner.brief(proposal.text, 200), "  ", dim=True)
    for note in outcome.notes:
        say(note, fg="yellow")
    for name, reason in outcome.failed:
        say(f"Failed: {name}: {reason}", fg="red")
    if outcome.applied:
        say(f"Always-on block: {budget_after(store):,} of {budget.LIMIT:,} characters.")
    if outcome.decided:
        say(f"To take this back: {undo}")
    if outcome.applied and not store.db.get(INSTALLED):
        notice("Nothing reaches your coding agent until you run: plasticity init")


def _wrapped(text: str, indent: str, **style: Any) -> None:
    width = min(shutil.get_terminal_size((100, 0)).columns or 100, 110)
    wrapper = textwrap.TextWrapper(width, indent, " " * len(indent))
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    for line in clean(text).split("\n"):
        say(wrapper.fill(line), **style)
