"""Gives the owner one-time links at their terminal."""

import json
import os
import signal
import sys
import threading
from contextlib import suppress

import click
import segno

from plasticity.domain.settings import WebSettings
from plasticity.web.server import Server


def announce(server: Server, settings: WebSettings, lan: bool, as_json: bool) -> None:
    if lan:
        click.secho(
            "This is plain HTTP: anyone who can watch this network can read the page and take over "
            f"your session. Use it only on a network that you trust. It expires in "
            f"{settings.lan_minutes:g} minutes. For an encrypted tunnel over Tailscale or SSH, see "
            '"From a phone" in docs/review.md.',
            fg="yellow",
            err=True,
        )
    _links(server, as_json)
    click.echo(
        f"Each link works once; press Enter for a new one. The page stops after "
        f"{settings.idle_minutes:g} idle minutes, or with Ctrl-C.",
        err=True,
    )
    if not as_json:
        if sys.platform != "win32":  # In the background, reading would suspend the whole server.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        threading.Thread(target=_renew, args=(server,), daemon=True).start()


def _renew(server: Server) -> None:
    # Not through sys.stdin, whose lock a waiting thread would hold while the interpreter exits.
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            _links(server, as_json=False)


def _links(server: Server, as_json: bool) -> None:
    local = server.access.link(server.local)
    remote = server.remote and server.access.link(server.remote)
    if as_json:
        click.echo(json.dumps({"url": local, "phone_url": remote or None}))
        return
    if remote:
        segno.make(remote, micro=False).terminal(compact=True, border=2)
        click.echo(f"On your phone: {remote}")
    click.echo(f"{'On this machine' if remote else 'The digest'}: {local}")
