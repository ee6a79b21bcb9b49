"""Show what this project's next session is told about its last."""

from pathlib import Path

import click

from plasticity.app.home import find_scope
from plasticity.cli import answer, json_command, open_store
from plasticity.jobs import continuity


@json_command
@click.option(
    "--write",
    "transcript",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Write it from this transcript instead, as the end of a session does.",
)
def command(transcript: Path | None, as_json: bool) -> None:
    store = open_store()
    if transcript:
        continuity.after_session(store, transcript)
        return
    path = continuity.context_path(store, find_scope(store, "project"))
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    shown = f"{path}\n{text}" if text else "No session of this project has been recorded yet."
    answer(as_json, {"path": path, "text": text}, shown)
