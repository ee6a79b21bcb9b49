"""Connect Plasticity to Claude Code, and schedule its jobs.

Running it again is safe, and changes only what is out of step.
"""

from functools import partial

import click

from plasticity.cli import emit, json_command, notice, open_store, progress_bar, say
from plasticity.cli.commands import model, semantic
from plasticity.cli.commands.sweep import summary
from plasticity.domain.settings import DAYS, ArchiveSettings, ScheduleSettings
from plasticity.install import schedule
from plasticity.install.init import install
from plasticity.jobs.sweep import sweep
from plasticity.store import Store
from plasticity.store.archive import Copies
from plasticity.store.runs import SESSION_START, Runs


@json_command
@click.option("--no-schedule", is_flag=True, help="Run no background job of any kind.")
@click.option("--no-backfill", is_flag=True, help="Do not read your history now.")
def command(no_schedule: bool, no_backfill: bool, as_json: bool) -> None:
    store, tell = open_store(), partial(say, err=as_json)
    report = install(store)
    tell(f"Hooks {'registered' if report.changed else 'are already'} in {report.settings}.")
    if report.backup:
        tell(f"Your earlier settings are saved as {report.backup}.")
    if no_schedule:
        schedule.remove(store)
    else:
        report.notes += schedule.install(store)
    notice(*report.notes)
    tell(_jobs(store))
    tell(_archive(store))
    if not no_backfill:
        with progress_bar("Reading sessions") as progress:
            counts = sweep(store, progress=progress)
        tell(summary(counts))
    model.offer(store, err=as_json)
    semantic.prepare_if_due(store)
    tell("To see `recall: N` in the status line: plasticity statusline --install")
    tell("Next: plasticity review")
    if as_json:
        emit({**vars(report), "scheduler": Runs(store).scheduler or None})


def _jobs(store: Store) -> str:
    times, scheduler = store.config[ScheduleSettings], Runs(store).scheduler
    if not scheduler:
        return "Nothing runs in the background: `sweep`, `rotate` and `weekly` are yours to run."
    jobs = (
        f"a sweep every {times.sweep_minutes} minutes, rotation at {times.rotate_time:%H:%M}, and "
        f"the weekly job on {DAYS[times.weekday]}s at {times.weekly_time:%H:%M}"
    )
    if scheduler == SESSION_START:
        return f"There is no scheduler here, so a session start launches what is overdue: {jobs}."
    return f"Scheduled with {scheduler}: {jobs}."


def _archive(store: Store) -> str:
    settings = store.config[ArchiveSettings]
    if not settings.enabled:
        return "The archive is off, so no transcript is copied."
    return (
        f"The archive, {Copies(store).folder}, holds raw transcripts with any secrets in them, "
        f"for {settings.delete_days} days after they are read. Only you can open it.\n"
        "  Turn it off: plasticity config archive.enabled false\n"
        "  Empty it:    plasticity archive purge"
    )
