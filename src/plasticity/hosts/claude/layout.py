"""Claude Code's transcript files: `projects/<folder>/<session>.jsonl`, and its subagents'."""

import os
import re
from pathlib import Path

import msgspec

from plasticity.domain.session import Cursor
from plasticity.hosts.claude import records
from plasticity.hosts.host import Transcript
from plasticity.hosts.transcripts import find, stem


def recognises(start: bytes) -> bool:
    found, _ = records.salvage(start.partition(b"\n")[0])
    return any(record.session_id for record in found)


def read(path: Path, cursor: Cursor | None = None) -> Transcript:
    from plasticity.hosts.claude.reader import Reader

    return Reader(path, cursor)


def subagents_of(path: Path) -> list[Path]:
    return [Path(found.path) for found in find(path.with_suffix("") / "subagents")]


def main_file(root: Path, path: Path, session: str) -> Path:
    return root / path.relative_to(root).parts[0] / f"{session}.jsonl"


def side_files(path: Path) -> list[Path]:
    return [meta_file(path)]


def is_subagent(path: Path) -> bool:
    return path.name.startswith("agent-") or "subagents" in path.parts[-4:-1]


def session_of(path: Path) -> str:
    """The session's id. A sibling `agent-*.jsonl` gives none: its records have it."""
    if "subagents" in path.parts[-4:-1]:
        return next(folder.parent.name for folder in path.parents if folder.name == "subagents")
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


def folder_named(encoded: str) -> str:
    """The folder, if it still exists.

    The encoding turns every character but letters and digits into `-`, so it cannot be
    reversed. But at each level of the file system, few names can begin what is left of it.
    """
    drive = re.match(r"([A-Za-z])--", encoded)
    return _descend(Path(f"{drive[1]}:/" if drive else "/"), encoded[3 if drive else 1 :])


def _descend(folder: Path, rest: str) -> str:
    try:
        names = sorted(os.listdir(folder), key=len, reverse=True)
    except OSError:
        return ""
    for name in names:
        part = re.sub(r"[^A-Za-z0-9]", "-", name)
        if part == rest and (folder / name).is_dir():
            return str(folder / name)
        if rest.startswith(f"{part}-") and (
            found := _descend(folder / name, rest[len(part) + 1 :])
        ):
            return found
    return ""
