"""Show which lines of your instruction files are being broken.

It reads the files that apply here, or those named, and replays each rule that can be checked over
this project's sessions. It changes nothing, and never edits a file.
"""

import sys
from pathlib import Path

import click

from plasticity.app.rules import draft_checks, enforce, rules_report
from plasticity.cli import emit, json_command, notice, open_store, say
from plasticity.cli.rule_report import show_report
from plasticity.domain.describe import count

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@json_command
@click.argument("files", metavar="[FILE]...", nargs=-1, type=_FILE)
@click.option("--everywhere", is_flag=True, help="Replay them over every project's sessions.")
@click.option(
    "--propose",
    is_flag=True,
    help="Also queue each rule that can be checked, with the model if it is on.",
)
def command(files: tuple[Path, ...], everywhere: bool, propose: bool, as_json: bool) -> None:
    store = open_store()
    if propose and (problem := draft_checks(rules_report(store, files))):
        notice(f"The model did not read every rule. {problem}")
    report = rules_report(store, files, everywhere)
    checkable = any(row.rule.status == "checkable" for row in report.rows)
    notice(*report.problems)
    queued = enforce(report) if propose else []
    if as_json:
        emit(report.summary())
    else:
        show_report(report, in_full=bool(files))
    if queued:
        say(f"\nQueued {count(len(queued), 'check')}. To decide: plasticity review", err=as_json)
    elif checkable and not as_json:
        say("\nTo enforce the checkable ones: the same command, with --propose")
    if report.problems and (files or not report.rows):
        sys.exit(1)
