"""Where transcripts are, and what their paths say."""

import os
import sys
from collections.abc import Iterator
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path
from typing import NamedTuple

import msgspec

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


def is_subagent(path: Path) -> bool:
    return path.name.startswith("agent-") or "subagents" in path.parts[-4:-1]


def session_of(path: Path) -> str:
    """The session's id. A sibling `agent-*.jsonl` gives none: its records have it."""
    if "subagents" in path.parts[-4:-1]:
        return next(each.parent.name for each in path.parents if each.name == "subagents")
    return "" if is_subagent(path) else stem(path)


class _Meta(msgspec.Struct, rename="camel"):
    agent_type: str = ""


def meta_file(path: Path) -> Path:
    return path.with_name(f"{stem(path)}.meta.json")


def agent_type_of(path: Path) -> str:
    """From the meta file that newer clients write beside a subagent's transcript."""
    try:
        return msgspec.json.decode(meta_file(path).read_bytes(), type=_Meta).agent_type
    except (OSError, ValueError, msgspec.DecodeError):
        return ""
