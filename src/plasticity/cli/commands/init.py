"""Connect Plasticity to Claude Code, Codex or Gemini CLI, and schedule its jobs.

Running it again is safe, and changes only what is out of step.
"""

from functools import partial

import click

from plasticity.app.rules import most_broken
from plasticity.cli import consent, emit, json_command, notice, open_store, progress_bar, say
from plasticity.cli.commands import model, semantic
from plasticity.cli.commands.sweep import summary
from plasticity.cli.rule_report import show_most_broken
from plasticity.domain import PlasticityError
from plasticity.domain.settings import DAYS, ArchiveSettings, ScheduleSettings
from plasticity.hosts import DEFAULT, HOSTS
from plasticity.hosts.host import Host
from plasticity.install import schedule
from plasticity.install.init import connect, connected
from plasticity.jobs.sweep import sweep
from plasticity.store import Store
from plasticity.store.archive import Copies
from plasticity.store.runs import SESSION_START, Runs


@json_command
@click.option(
    "--host",
    "named",
    multiple=True,
    type=click.Choice(list(HOSTS), case_sensitive=False),
    help="The agent to connect; may be repeated. A terminal is offered those that are found.",
)
@click.option("--plugin", is_flag=True, help="Leave Claude Code's hooks to the plugin.")
@click.option("--no-schedule", is_flag=True, help="Run no background job of any kind.")
@click.option("--no-backfill", is_flag=True, help="Do not read your history now.")
def command(
    named: tuple[str, ...], plugin: bool, no_schedule: bool, no_backfill: bool, as_json: bool
) -> None:
    store, tell = open_store(even_if_lost=True), partial(say, err=as_json)
    named = (DEFAULT.name, *named) if plugin else named
    edits = connect(store, [HOSTS[name] for name in named] or _chosen(store), plugin)
    report = next(edit for host, edit in edits.items() if not named or host.name in named)
    report.notes = [note for edit in edits.values() for note in edit.notes]
    if no_schedule:
        schedule.remove(store)
    else:
        report.notes += schedule.install(store)
    read = ""
    try:
        if not no_backfill:
            with progress_bar("Reading sessions") as progress:
                read = summary(sweep(store, progress=progress))
            show_most_broken(most_broken(store), err=as_json)
    finally:  # What has been set up is told even if the reading is interrupted.
        for edit in edits.values():
            where = f"{'registered' if edit.changed else 'are already'} in {edit.settings}"
            tell(f"Hooks {'come from the plugin' if edit.by_plugin else where}.")
            if edit.backup:
                tell(f"Your earlier settings are saved as {edit.backup}.")
        notice(*report.notes)
        tell(_jobs(store))
        tell(_archive(store))
    if read:
        tell(read)
    model.offer(store, err=as_json)
    semantic.prepare_if_due(store)
    if any("status-line" not in host.cannot for host in edits):
        tell("To see `recall: N` in the status line: plasticity statusline --install")
    ways = ", ".join(f"{host.learn_command} in {host.title}" for host in edits)
    tell(f"To keep a rule as you work, type it after {ways}.")
    steps = {host: host.connection.next_step(store) for host in edits}
    for step in filter(None, steps.values()):
        tell(step, bold=True)
    tell("Next: plasticity review")
    if as_json:
        each = {h.name: {**vars(edit), "next_step": steps[h] or None} for h, edit in edits.items()}
        emit({**vars(report), "scheduler": Runs(store).scheduler or None, "hosts": each})


def _chosen(store: Store) -> list[Host]:
    """With no host named. Nothing is asked where the default one is all there is."""
    if not consent.owner_present():
        return [DEFAULT]
    known = connected(store)
    found = [host for host in HOSTS.values() if host not in known and host.is_present(store.paths)]
    if not known and found in ([], [DEFAULT]):
        return [DEFAULT]
    chosen = [host for host in found if click.confirm(f"Connect {host.title}?", True, err=True)]
    if not chosen and not known:
        raise PlasticityError("No agent was chosen, so nothing was changed.")
    return chosen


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
