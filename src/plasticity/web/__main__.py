"""Internal. The program behind `plasticity review --web` and `plasticity digest --html`."""

import os
import sys
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import click

from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import WebSettings
from plasticity.install.repair import repair
from plasticity.store import files
from plasticity.store.config import Config
from plasticity.store.paths import Paths
from plasticity.store.store import Store
from plasticity.web.announce import announce
from plasticity.web.offline import offline_page
from plasticity.web.server import Server


@click.group()
def program() -> None:
    pass


@program.command()
@click.argument("path", type=click.Path(path_type=Path))
def html(path: Path) -> None:
    with closing(Store(Paths.from_environment())) as store:
        repair(store)
        files.replace(path, offline_page(store))


@program.command()
@click.option("--approving", is_flag=True)
@click.option("--open", "open_browser", is_flag=True)
@click.option("--lan", is_flag=True)
@click.option("--port", default=0)
@click.option("--origin", default="")
@click.option("--json", "as_json", is_flag=True)
def serve(
    approving: bool, open_browser: bool, lan: bool, port: int, origin: str, as_json: bool
) -> None:
    paths = Paths.from_environment()
    settings = Config(paths.config)[WebSettings]
    server = Server(paths, settings, approving=approving, port=port, lan=lan, tunnel=origin)
    server.start()
    if open_browser:  # In a thread, because some browsers return only when they are closed.
        link = server.access.link(server.local)
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    # Checked here too, so that no way of starting this program prints a link for an agent.
    if sys.stdin is not None and sys.stdin.isatty() and "CLAUDECODE" not in os.environ:
        announce(server, settings, lan, as_json)
    click.echo(f"The page has stopped: {server.wait()}. Your decisions are saved.", err=True)


try:
    program()
except PlasticityError as error:
    sys.exit(str(error))
except OSError as error:
    sys.exit(f"{error.filename or 'A file operation failed'}: {error.strerror or error}.")
