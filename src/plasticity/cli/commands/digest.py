"""Show this week's digest, or write it as one offline page."""

from pathlib import Path

import click

from plasticity.app.queue import updated_digest
from plasticity.cli import emit, json_command, open_store, page, say
from plasticity.cli.cards import show_digest
from plasticity.review.digest import Recap, recap


@json_command
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a self-contained page, whose decisions `plasticity apply` reads.",
)
def command(html: Path | None, as_json: bool) -> None:
    store = open_store()
    if html:
        page.load().write_offline(store, html)
        say(f"Wrote {html}. It quotes your sessions, so keep it private.", err=as_json)
        say("Decide on it, export the decisions, then run: plasticity apply FILE", err=as_json)
    if as_json:
        emit({**updated_digest(store).summary(), "recap": recap(store)})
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
