"""Show what is installed, in force and waiting."""

import click

from plasticity.cli import model_status
from plasticity.cli.context import open_store
from plasticity.cli.output import day, emit, json_option, say
from plasticity.domain import budget
from plasticity.store.lean_log import LeanLog
from plasticity.store.lessons import Lessons
from plasticity.store.meta import INSTALLED, SWEPT_AT


@click.command()
@json_option
def command(as_json: bool) -> None:
    store = open_store()
    learnings = [each.learning for each in store.in_force()]
    installed, swept = store.db.get(INSTALLED), store.db.get(SWEPT_AT)
    used, waiting = budget.used(learnings), store.proposals.count()
    sessions, calls = store.sessions.count(), LeanLog(store.db).calls()
    model, lessons = model_status.status(store), Lessons(store.db).count()
    if as_json:
        emit(
            {
                "installed": installed,
                "learnings": len(learnings),
                "proposals": waiting,
                "always_on": {"used": used, "limit": budget.LIMIT},
                "sessions": sessions,
                "tool_calls": calls,
                "last_sweep": swept or None,
                "lessons": lessons,
                "model": model,
                "machine": store.machine,
                "home": store.paths.home,
                "state": store.paths.state,
            }
        )
        return
    say(f"Installed   {'yes' if installed else 'no; run: plasticity init'}")
    say(f"Learnings   {len(learnings):,} in {store.paths.learnings}")
    say(f"Always on   {used:,} of {budget.LIMIT:,} characters")
    say(f"Proposals   {waiting:,}{'; decide with: plasticity review' if waiting else ''}")
    say(f"Read        {sessions:,} sessions, {calls:,} tool calls; last sweep {day(swept)}")
    say(f"Lessons     {lessons:,}")
    say("\n".join(model.lines()))
    say(f"Machine     {store.machine}, state in {store.paths.state}")
