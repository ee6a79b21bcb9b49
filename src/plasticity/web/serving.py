"""The two ways to the page: served, with one-time links at the terminal, or as one offline file."""

import base64
import hashlib
import json
import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click
from markupsafe import Markup

from plasticity.app import owner
from plasticity.domain import sha256
from plasticity.domain.paths import Paths
from plasticity.domain.settings import WebSettings
from plasticity.review.decision_file import FORMAT
from plasticity.store import Store, files
from plasticity.store.config import Config
from plasticity.web.entries import digest_values
from plasticity.web.server import Server
from plasticity.web.visit import render

_STATIC = Path(__file__).with_name("static")


def serve(
    paths: Paths,
    *,
    approving: bool = True,
    open_browser: bool = True,
    lan: bool = False,
    port: int = 0,
    origin: str = "",
    as_json: bool = False,
) -> None:
    """Serve the page until it is idle, expired or closed."""
    settings = Config(paths.config)[WebSettings]
    server = Server(paths, settings, approving=approving, port=port, lan=lan, tunnel=origin)
    server.start()
    if open_browser:  # In a thread, because some browsers return only when they are closed.
        os.environ.pop("TERM", None)  # With it, `webbrowser` falls back on text browsers.
        link = server.access.link(server.local)
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    if owner.at_terminal():  # However the page was started, no link is printed for an agent.
        _announce(server, settings, lan, as_json)
    click.echo(f"The page has stopped: {server.wait()}. Your decisions are saved.", err=True)


def write_offline(store: Store, path: Path) -> None:
    """Write the digest as one file that needs no server and can reach nothing."""
    style, script = _joined("base.css", "digest.css"), _joined("page.js", "editor.js", "digest.js")
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    values = digest_values(store)
    offline = {
        "style": Markup(style),
        "script": Markup(script),
        "policy": policy,
        "format": FORMAT,
        # Browsers may give all local files one storage, so each file keeps to its own key.
        "key": sha256(f"{store.clock()}{store.machine}")[:16],
        "written": store.now(),
    }
    files.replace(path, render("digest.html", page="digest", offline=offline, **values))


def _joined(*names: str) -> str:
    return "\n".join((_STATIC / name).read_text(encoding="utf-8") for name in names)


def _hash(content: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}"


def _announce(server: Server, settings: WebSettings, lan: bool, as_json: bool) -> None:
    if lan:
        click.secho(
            "This is plain HTTP: anyone who can watch this network can read the page and take over "
            f"your session. Use it only on a network that you trust. It expires in "
            f"{settings.lan_minutes:g} minutes. For an encrypted tunnel over Tailscale or SSH, see "
            '"From a phone" in docs/review.md.',
            fg="yellow",
            err=True,
        )
    _print_links(server, as_json)
    click.echo(
        f"Each link works once; press Enter for a new one. The page stops after "
        f"{settings.idle_minutes:g} idle minutes, or with Ctrl-C.",
        err=True,
    )
    if not as_json:
        if sys.platform != "win32":  # In the background, reading would suspend the whole server.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        threading.Thread(target=_renew_on_enter, args=(server,), daemon=True).start()


def _renew_on_enter(server: Server) -> None:
    # Not through sys.stdin, whose lock a waiting thread would hold while the interpreter exits.
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            _print_links(server, as_json=False)


def _print_links(server: Server, as_json: bool) -> None:
    local = server.access.link(server.local)
    remote = server.remote and server.access.link(server.remote)
    if as_json:
        click.echo(json.dumps({"url": local, "phone_url": remote or None}))
        return
    if remote:
        import segno

        segno.make(remote, micro=False).terminal(compact=True, border=2)
        click.echo(f"On your phone: {remote}")
    click.echo(f"{'On this machine' if remote else 'The digest'}: {local}")
