"""Show this week's digest, or write it as one offline page.

It takes five minutes at most, so long cards are summed up. Name a card by its number or id, or say
`all`, to see its items.
"""

from pathlib import Path

import click

from plasticity.app.queue import updated_digest
from plasticity.cli import emit, json_command, open_store, page, say
from plasticity.cli.cards import cards_named, show_card, show_digest
from plasticity.review.digest import Recap, recap


@json_command
@click.argument("names", metavar="[CARD]...", nargs=-1)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a self-contained page, whose decisions `plasticity apply` reads.",
)
def command(names: tuple[str, ...], html: Path | None, as_json: bool) -> None:
    if names and (html or as_json):
        raise click.UsageError("--html and --json give every card, so name none.")
    store = open_store()
    if html:
        page.load().write_offline(store, html)
        say(f"Wrote {html}. It quotes your sessions, so keep it private.", err=as_json)
        say("Decide on it, export the decisions, then run: plasticity apply FILE", err=as_json)
    if as_json:
        emit({**updated_digest(store).summary(), "recap": recap(store)})
    elif names:
        for card, number in cards_named(updated_digest(store), names):
            show_card(card, number)
    elif not html:
        show_digest(digest := updated_digest(store))
        _show(recap(store))
        if digest.cards:
            say("\nDecide with: plasticity review, or plasticity review --web")


def _show(week: Recap) -> None:
    if week.findings:
        say("\nThe last 7 days", bold=True)
    for finding in week.findings:
        say(f"  {finding.headline} {finding.detail}")
    if week.unwell:
        say("\nWhen the doctor last ran", bold=True)
    for check in week.unwell:
        say(f"  {check.status} {check.id}: {check.message} Fix: {check.fix}")
