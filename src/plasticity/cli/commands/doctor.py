"""Check the installation, and say how to fix what is wrong.

It looks at what is live, and runs each hook. It exits with 1 if any check fails.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import click

from plasticity.cli.context import current_folder
from plasticity.cli.output import emit, json_option, notice, say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.health import Check
from plasticity.install.doctor.data import close_to_others
from plasticity.install.doctor.run import run_checks, without_store
from plasticity.install.installation import installation, mend
from plasticity.store.paths import Paths
from plasticity.store.store import Store

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": None}


@click.command()
@click.option(
    "--fix",
    is_flag=True,
    help="First put back the hooks, launcher, snapshot, commands, schedule and file modes.",
)
@json_option
def command(fix: bool, as_json: bool) -> None:
    paths = Paths.from_environment()
    try:
        # Not `open_store`, whose repairs would hide what the sessions so far have run on.
        with closing(Store(paths)) as store:
            if fix:
                _fix(store)
            checks = run_checks(store, installation(store, Path(current_folder())))
    except (PlasticityError, sqlite3.Error, OSError) as error:
        checks = without_store(paths, error)
    if as_json:
        emit({"checks": checks})
    else:
        _show(checks)
    sys.exit(int(any(each.status == "fail" for each in checks)))


def _fix(store: Store) -> None:
    if store.db.damage():
        return
    try:
        close_to_others(store.paths)
        for note in mend(store):
            notice(note)
    except (PlasticityError, OSError) as error:
        notice(f"Not fixed: {error}")


def _show(checks: list[Check]) -> None:
    width = max(len(each.id) for each in checks)
    for each in checks:
        click.secho(each.status, fg=_COLOURS[each.status], nl=False)
        say(f"  {each.id:{width}}  {each.message}")
        if each.fix:
            say(f"      {'':{width}}  Fix: {each.fix}", bold=True)
