"""Remove all that was kept from a project or a session.

NAME is a session's id, or a project's id, name or folder. Those sessions are never read or
archived again, and the database's backups are replaced by one without them.
Approved learnings stay. To keep a project's later sessions out too, set `learn.exclude`.
"""

import click

from plasticity.cli import answer, json_command, open_store
from plasticity.domain.describe import count
from plasticity.jobs.forget import forget, resolve


@json_command
@click.argument("name")
def command(name: str, as_json: bool) -> None:
    store = open_store()
    target = resolve(store, name)
    forget(store, target)
    forgotten = {"sessions": len(target.sessions), "project": target.project or None}
    answer(as_json, forgotten, f"Forgot {count(len(target.sessions), 'session')}.")
