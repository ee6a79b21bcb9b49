"""Read your history and show a first digest, changing nothing in your Claude folder.

With no history, it shows a made-up sample from a throwaway state folder.
"""

import tempfile
import time
from pathlib import Path

import click

from plasticity.cli.cards import show_digest
from plasticity.cli.commands.sweep import summary
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, notice, say
from plasticity.cli.progress import progress_bar
from plasticity.hosts.claude import layout, sample
from plasticity.jobs.sweep import sweep
from plasticity.review.digest import build_digest
from plasticity.store.paths import Paths


@click.command()
@click.option(
    "--sample", "use_sample", is_flag=True, help="Use the sample even if you have history."
)
@json_option
def command(use_sample: bool, as_json: bool) -> None:
    paths = Paths.from_environment()
    if use_sample or not any(found.size for found in layout.find(paths.transcripts)):
        cause = "" if use_sample else f"There is no history in {paths.transcripts}. "
        notice(f"{cause}This is a made-up sample, in a throwaway state folder.")
        root = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory()))
        paths = Paths(root, root / "claude", root / "home", root / "state")
        sample.write(paths.transcripts, time.time())
    store = open_store(paths)
    store.on_publish = lambda _: None
    with progress_bar("Reading sessions") as progress:
        counts = sweep(store, paths.transcripts, progress=progress)
    digest = build_digest(store)
    if as_json:
        emit(digest.summary())
        return
    say(f"{summary(counts)}\n")
    show_digest(digest)
    say("Next: `plasticity init` connects Claude Code, and `plasticity review` decides.")
