"""Show the learnings that fire most, and those that never have."""

import click

from plasticity.app.learnings import never_fired, with_firings
from plasticity.cli import day, emit, json_command, open_store, say, table
from plasticity.domain.learning import Approved
from plasticity.store.firings import Fired


@json_command
@click.option("--top", default=15, type=click.IntRange(min=1), help="How many of the most fired.")
def command(top: int, as_json: bool) -> None:
    store = open_store()
    rows = with_firings(store, store.in_force())
    rows.sort(key=lambda row: -row[1].times)
    given = store.firings.totals()

    def loaded(approved: Approved, fired: Fired) -> int:
        return given.get(approved.learning.id, fired).times - fired.times

    if as_json:
        emit([{"id": a.learning.id, **f._asdict(), "loaded": loaded(a, f)} for a, f in rows])
        return
    if not rows:
        say("There are no learnings yet. Start with: plasticity review, or plasticity add")
    if most := [(approved.learning, fired) for approved, fired in rows if fired.times][:top]:
        say("Most fired", bold=True)
        cells = ((e.id, e.action, f.times, f.sessions, day(f.last), e.text) for e, f in most)
        table(("ID", "ACTION", "TIMES", "SESSIONS", "LAST", "TEXT"), cells)
    unfired = ((a.learning, day(a.approved_at)) for a, f in rows if never_fired(a.learning, f))
    if never := [(e.id, e.action, approved_on, e.text) for e, approved_on in unfired]:
        say("\nNever fired" if most else "Never fired", bold=True)
        table(("ID", "ACTION", "APPROVED", "TEXT"), never)
    always = [(a.learning, loaded(a, f)) for a, f in rows if a.learning.when.only_always]
    if always := [(learning, n) for learning, n in always if learning.level != "draft"]:
        say("\nAlways on" if most or never else "Always on", bold=True)
        table(("ID", "LOADED", "TEXT"), ((learning.id, n, learning.text) for learning, n in always))
