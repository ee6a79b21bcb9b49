"""Compress and delete old transcripts, expire logs, and back up the database.

A transcript that has not been processed is never touched.
"""

import sys

import click

from plasticity.cli import emit, json_command, notice, open_store, say
from plasticity.jobs.rotate import rotate


@json_command
@click.option("--dry-run", is_flag=True, help="List each step, and take none.")
def command(dry_run: bool, as_json: bool) -> None:
    done = rotate(open_store(), dry_run)
    if as_json:
        emit(done)
    else:
        for step in done.steps:
            say(f"{step.action:8}  {step.path}  ({step.reason})")
        ending = " This was a dry run: nothing was changed." if dry_run else ""
        say(f"The archive holds {done.archive_bytes / 1e6:,.1f} MB.{ending}")
    notice(*filter(None, [done.alert, *done.problems]))
    sys.exit(int(bool(done.problems)))
