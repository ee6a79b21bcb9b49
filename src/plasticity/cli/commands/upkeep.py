"""Run the sweep, the rotation and the weekly job, each only if it is due.

This is what the schedule runs. It waits for any other job, and works at low priority.
"""

import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import click

from plasticity.app import home
from plasticity.app.health import check_health
from plasticity.cli import emit, json_command, say
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.jobs.weekly import after_session, borrow_path, upkeep
from plasticity.runtime.detach import lower_priority
from plasticity.store import files

_STOPPED = "the background jobs cannot run. To see why: plasticity doctor"


@json_command
@click.option("--ended", is_flag=True, help="Only archive the sessions that have just ended.")
@click.option(
    "--folders",
    nargs=3,
    type=click.Path(path_type=Path),
    help="The Claude, home and state folders, for a scheduler that cannot set variables.",
)
def command(ended: bool, folders: tuple[Path, Path, Path] | None, as_json: bool) -> None:
    lower_priority()
    paths = Paths(Path.home(), *folders) if folders else Paths.from_environment()
    try:
        with closing(home.open_store(paths)) as store:
            borrow_path(store)
            home.follow_upgrade(store, reschedule=False)
            if ended:
                after_session(store)
            ran = {} if ended else upkeep(store, check_health)
    except (PlasticityError, sqlite3.Error, OSError):
        with suppress(OSError):  # Nobody reads a scheduled job's output.
            files.replace(files.private_folder(paths.state / "notices") / "upkeep", _STOPPED)
        raise
    if as_json:
        emit([{"job": job, "problem": problem} for job, problem in ran.items()])
    elif not ended:
        say("\n".join(f"{job}: {why or 'done'}" for job, why in ran.items()) or "Nothing is due.")
    sys.exit(int(any(ran.values())))
