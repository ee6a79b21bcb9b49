"""Finds and reads the transcripts of any host."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path
from typing import NamedTuple

from plasticity.domain.session import Cursor
from plasticity.hosts import DEFAULT, HOSTS
from plasticity.hosts.host import Host, Transcript

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

UNREADABLE = (OSError, EOFError, zstd.ZstdError)
"""What reading a transcript raises if it was removed or cut short since it was listed."""


class Found(NamedTuple):
    path: str
    size: int
    modified: int


def find(root: Path | str) -> Iterator[Found]:
    """Every transcript under `root`. A session's own file comes before its subagents'."""
    try:
        with os.scandir(root) as listing:
            entries = sorted(
                listing, key=lambda e: (e.is_dir(), e.name.startswith("agent-"), e.name)
            )
    except OSError:
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from find(entry.path)
        elif entry.name.endswith((".jsonl", ".jsonl.zst")) and entry.is_file():
            status = entry.stat()
            yield Found(entry.path, status.st_size, status.st_mtime_ns)


def open_bytes(path: Path) -> BufferedIOBase:
    """The same bytes whether or not the archive has compressed the file."""
    if path.suffix != ".zst":
        return BufferedReader(FileIO(path), 1 << 18)
    return zstd.ZstdFile(path)


def stem(path: Path) -> str:
    return path.name.removesuffix(".zst").removesuffix(".jsonl")


def host_of(path: Path) -> Host:
    """Told by content. What no other host recognises is the default one's, however damaged."""
    if others := [host for host in HOSTS.values() if host is not DEFAULT]:
        with suppress(*UNREADABLE), open_bytes(path) as file:
            line = file.readline(1 << 20)
            return next((host for host in others if host.transcripts.recognises(line)), DEFAULT)
    return DEFAULT


def read(path: Path, cursor: Cursor | None = None) -> Transcript:
    """From the start, or from the `cursor` of an earlier read."""
    return host_of(path).transcripts.read(path, cursor)


def session_of(path: Path) -> str:
    """The session's id, or empty if only the records have it."""
    return host_of(path).transcripts.session_of(path)


def is_subagent(path: Path) -> bool:
    return host_of(path).transcripts.is_subagent(path)
