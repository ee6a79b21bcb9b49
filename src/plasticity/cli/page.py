"""Starts the review page, which is a program of its own: `python -m plasticity.web`."""

import os
import subprocess
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from plasticity.domain.errors import PlasticityError
from plasticity.runtime import detach
from plasticity.store.store import Store

# -P keeps a `plasticity` folder in the current project from being imported in our place.
_PROGRAM = (sys.executable, "-P", "-m", "plasticity.web")


def serve(store: Store, options: Sequence[str]) -> None:
    """Become the server, so that whatever ends this command ends the page."""
    store.close()
    _rule_out_text_browsers()
    detach.become([*_PROGRAM, "serve", "--approving", *options])


def open_in_browser(store: Store, approving: bool) -> str:
    """Start the page in the background, and return a line to show, which holds no link.

    Set `approving` only if the owner asked for the page themselves. Without it the page only
    stages, because whoever starts it can also choose the browser that is handed the link.
    """
    _rule_out_text_browsers()
    try:
        webbrowser.get()
    except webbrowser.Error:
        raise PlasticityError(
            "There is no browser here to open the page in. In a terminal outside Claude Code, run "
            "`plasticity review --web` for a link, or `plasticity digest --html FILE`."
        ) from None
    command = [*_PROGRAM, "serve", "--open", *(["--approving"] if approving else [])]
    detach.start(command, _environment(store))
    opening = "The digest is opening in the browser."
    return opening if approving else f"{opening} To apply the decisions, type /learn apply."


def write_offline(store: Store, path: Path) -> None:
    command = [*_PROGRAM, "html", str(path.absolute())]
    done = subprocess.run(command, env=_environment(store), capture_output=True)
    if done.returncode:
        raise PlasticityError(done.stderr.decode(errors="replace").strip())


def _rule_out_text_browsers() -> None:
    """`webbrowser` falls back on them if TERM is set, and they cannot run the page."""
    os.environ.pop("TERM", None)


def _environment(store: Store) -> dict[str, str]:
    return {
        **os.environ,
        "CLAUDE_CONFIG_DIR": str(store.paths.claude),
        "PLASTICITY_HOME": str(store.paths.home),
        "PLASTICITY_STATE": str(store.paths.state),
    }
