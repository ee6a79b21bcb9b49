"""Show the learnings that fire most, and those that never have."""

import click

from plasticity.app.learnings import with_firings
from plasticity.cli import day, emit, json_command, open_store, say, table


@json_command
@click.option("--top", default=15, type=click.IntRange(min=1), help="How many of the most fired.")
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
        cells = ((e.id, e.action, f.times, f.sessions, day(f.last), e.text) for e, f in most)
        table(("ID", "ACTION", "TIMES", "SESSIONS", "LAST", "TEXT"), cells)
    unfired = ((a.learning, day(a.approved_at)) for a, fired in rows if not fired.times)
    if never := [(e.id, e.action, approved_on, e.text) for e, approved_on in unfired]:
        say("\nNever fired" if most else "Never fired", bold=True)
        table(("ID", "ACTION", "APPROVED", "TEXT"), never)
