"""Read your history, and show your most broken rules and a first digest.

It changes nothing in your agents' folders. With no history, it shows a made-up sample from a
throwaway state folder.
"""

import tempfile
import time
from pathlib import Path

import click

from plasticity import hosts
from plasticity.app.queue import updated_digest
from plasticity.app.rules import most_broken
from plasticity.cli import emit, json_command, notice, open_store, progress_bar, say
from plasticity.cli.cards import show_digest
from plasticity.cli.commands.sweep import summary
from plasticity.cli.rule_report import show_most_broken
from plasticity.domain.paths import Paths
from plasticity.hosts import DEFAULT, HOSTS, transcripts
from plasticity.jobs.sweep import sweep


@json_command
@click.option(
    "--sample", "use_sample", is_flag=True, help="Use the sample even if you have history."
)
def command(use_sample: bool, as_json: bool) -> None:
    paths = Paths.from_environment()
    used = [h for h in HOSTS.values() if any(f.size for f in transcripts.history(paths, [h]))]
    if use_sample or not used:
        cause = "" if use_sample else f"There is no history in {DEFAULT.transcript_folder(paths)}. "
        notice(f"{cause}This is a made-up sample, in a throwaway state folder.")
        root = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory()))
        paths = Paths(root, root / DEFAULT.local_folder, root / "home", root / "state")
        used = [DEFAULT]
        hosts.write_sample(paths, time.time())
    store = open_store(paths)
    store.on_publish = lambda _: None
    with progress_bar("Reading sessions") as progress:
        counts = sweep(store, progress=progress, hosts=used)
    digest = updated_digest(store)
    if as_json:
        emit(digest.summary())
        return
    show_most_broken(most_broken(store))
    say(f"{summary(counts)}\n")
    show_digest(digest)
    titles = " and ".join(host.title for host in used)
    say(f"Next: `plasticity init` connects {titles}, and `plasticity review` decides.")
