"""Walk through the digest: approve, reject, defer or edit."""

import re
import sys
from contextlib import redirect_stdout

import click

from plasticity.app import owner
from plasticity.app.decisions import decide
from plasticity.app.queue import updated_digest
from plasticity.cli import cards, consent, page
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_command, notice, say
from plasticity.cli.walk import walk
from plasticity.domain.errors import PlasticityError
from plasticity.domain.proposal import Decision
from plasticity.hosts import DEFAULT
from plasticity.review.digest import Card, present
from plasticity.store.store import Store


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
            f"this in a terminal outside {DEFAULT.title}, or type /learn publish in a session."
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
        say("" if made else "Nothing was changed.")
    if not ids:
        cards.show_trials(digest)
    return made
