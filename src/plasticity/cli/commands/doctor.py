"""Check the installation, and say how to fix what is wrong.

It looks at what is live, and runs each hook. It exits with 1 if any check fails.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import click

from plasticity.app import health, home
from plasticity.cli import emit, json_command, notice, say
from plasticity.domain import PlasticityError
from plasticity.domain.health import Check
from plasticity.domain.paths import Paths
from plasticity.install.doctor.run import without_store

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": None}


@json_command
@click.option(
    "--fix",
    is_flag=True,
    help="First put back the hooks, launcher, snapshot, commands, schedule and file modes.",
)
def command(fix: bool, as_json: bool) -> None:
    paths = Paths.from_environment()
    try:
        # No upgrade is followed, which would hide what the sessions so far have run on.
        with closing(home.open_store(paths)) as store:
            notice(*(health.fix(store) if fix else ()))
            checks = health.check_health(store, Path(home.current_folder()))
    except (PlasticityError, sqlite3.Error, OSError) as error:
        checks = without_store(paths, error)
    if as_json:
        emit({"checks": checks})
    else:
        _show(checks)
    sys.exit(int(any(check.status == "fail" for check in checks)))


def _show(checks: list[Check]) -> None:
    width = max(len(check.id) for check in checks)
    for check in checks:
        click.secho(check.status, fg=_COLOURS[check.status], nl=False)
        say(f"  {check.id:{width}}  {check.message}")
        if check.fix:
            say(f"      {'':{width}}  Fix: {check.fix}", bold=True)
