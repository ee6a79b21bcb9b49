"""Print `recall: N`, the times that learnings have fired in this session.

Claude Code runs it, with the session as JSON on stdin.
"""

import json
import shutil
import sys

import click

from plasticity import hosts
from plasticity.cli import emit, json_command, say
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.runtime import ledger

_SECONDS = 5


@json_command
@click.option("--with", "theirs", default="", help="Run this status line too, and print it first.")
@click.option("--install", is_flag=True, help="Add it to your status line in settings.json.")
@click.option("--remove", is_flag=True, help="Take it out of your status line again.")
def command(theirs: str, install: bool, remove: bool, as_json: bool) -> None:
    if install and remove:
        raise click.UsageError("Give --install or --remove, not both.")
    if install or remove:
        _edit_settings(install)
        return
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    rows = ledger.Ledger(str(Paths.from_environment().state), _session(given)).rows()
    fired = sum(map(ledger.has_fired, rows))
    if as_json:
        emit({"recall": fired})
        return
    # As bytes, because their colours are meant for the terminal.
    click.echo(b" | ".join(filter(None, [_output(theirs, given), f"recall: {fired}".encode()])))


def _session(given: bytes) -> str:
    try:
        return str(json.loads(given)["session_id"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return hosts.session_id()


def _output(theirs: str, given: bytes) -> bytes:
    if not theirs:
        return b""
    import subprocess

    shell = shutil.which("bash") or "sh"
    try:
        done = subprocess.run(
            [shell, "-c", theirs], input=given, stdout=subprocess.PIPE, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        return b""
    return done.stdout.rstrip()


def _edit_settings(install: bool) -> None:
    from plasticity.cli import open_store
    from plasticity.install.init import is_installed

    store = open_store()
    if install and not is_installed(store):
        raise PlasticityError("There is nothing to count yet. First run: plasticity init")
    with store.lock():
        hosts.DEFAULT.connection.show_status(store, install)
    say(f"The status line {'now shows' if install else 'no longer shows'} `recall: N`.")
