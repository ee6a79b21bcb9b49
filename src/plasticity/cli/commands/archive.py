"""List, print or purge the archived copies of your transcripts.

To stop archiving, run: plasticity config archive.enabled false
"""

import shutil
import sys
from pathlib import Path

import click

from plasticity.cli import answer, consent, day, emit, json_option, open_store, say, table
from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.hosts import transcripts
from plasticity.jobs import archive
from plasticity.jobs.rotate import processed
from plasticity.store.archive import Copies


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the copies."""
    store = open_store()
    copies = [
        (transcripts.stem(path), path, path.stat().st_size, at) for path, at in processed(store)
    ]
    if as_json:
        emit([dict(zip(("name", "path", "bytes", "processed"), c, strict=True)) for c in copies])
        return
    if copies:
        rows = [(name, f"{size:,}", day(at) if at else "not yet") for name, _, size, at in copies]
        table(("Transcript", "Bytes", "Processed"), rows)
    kept = Copies(store)
    say(f"{count(len(copies), 'raw transcript')}, {kept.size() / 1e6:,.1f} MB, in {kept.folder}")


@command.command()
@click.argument("name")
def cat(name: str) -> None:
    """Print a copy's exact bytes. NAME is a listed name or its start, or a path."""
    copies = Copies(open_store())
    stem = transcripts.stem(Path(name)).lower()
    paths = [Path(found.path) for found in transcripts.find(copies.folder)]
    found = [path for path in paths if transcripts.stem(path).lower() == stem]
    found = found or [path for path in paths if transcripts.stem(path).lower().startswith(stem)]
    found = [path for path in found if path == Path(name)] or found
    if len(found) != 1:
        number = "no archived transcript" if not found else f"{len(found)} archived transcripts"
        raise PlasticityError(f"{name!r} names {number}. See: plasticity archive --json")
    try:
        with transcripts.open_bytes(found[0]) as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    except (EOFError, transcripts.zstd.ZstdError) as error:
        raise PlasticityError(f"{found[0]} is damaged: {error}") from None


@command.command()
@json_option
def purge(as_json: bool) -> None:
    """Delete every copy. On a terminal it asks; elsewhere it refuses if any is unprocessed."""
    store = open_store()
    times = [at for _, at in processed(store)]
    if None in times or (times and consent.owner_present()):
        unread = f", {times.count(None):,} of them not processed yet" if None in times else ""
        consent.confirm(f"Delete {count(len(times), 'archived transcript')}{unread}?")
    archive.purge(store)
    answer(as_json, {"deleted": len(times)}, f"Deleted {count(len(times), 'archived transcript')}.")
