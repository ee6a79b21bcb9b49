"""Show the learnings that fire most, and those that never have."""

import click

from plasticity.app.learnings import with_firings
from plasticity.cli.context import open_store
from plasticity.cli.output import day, emit, json_option, say, table


@click.command()
@click.option("--top", default=15, type=click.IntRange(min=1), help="How many of the most fired.")
@json_option
def command(top: int, as_json: bool) -> None:
    store = open_store()
    rows = with_firings(store, store.in_force())
    rows.sort(key=lambda row: -row[1].times)
    if as_json:
        emit([{"id": approved.learning.id, **fired._asdict()} for approved, fired in rows])
        return
    if not rows:
        say("There are no learnings yet. Start with: plasticity review, or plasticity add")
    if most := [(approved.learning, fired) for approved, fired in rows if fired.times][:top]:
        say("Most fired", bold=True)
        table(
            ("ID", "ACTION", "TIMES", "SESSIONS", "LAST", "TEXT"),
            ((e.id, e.action, f.times, f.sessions, day(f.last), e.text) for e, f in most),
        )
    if never := [approved for approved, fired in rows if not fired.times]:
        say("\nNever fired" if most else "Never fired", bold=True)
        cells = (
            (a.learning.id, a.learning.action, day(a.approved_at), a.learning.text) for a in never
        )
        table(("ID", "ACTION", "APPROVED", "TEXT"), cells)
