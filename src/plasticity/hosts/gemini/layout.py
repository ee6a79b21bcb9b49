"""Gemini CLI's transcript files: `tmp/<project>/chats/session-*.jsonl`, and its subagents'.

An older version wrote each session as one `.json` document.
"""

import re
from contextlib import suppress
from pathlib import Path

from plasticity.domain.session import Cursor
from plasticity.hosts.host import Transcript
from plasticity.hosts.transcripts import UNREADABLE, find, open_bytes
from plasticity.store.archive import original

_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"sessionId":\s*"([^"]*)",\s*"projectHash":')
_START_TIME = re.compile(rb'"startTime":\s*"([\w:.+-]+)"')
_SUBAGENT = re.compile(rb'"kind":\s*"subagent"')


def recognises(start: bytes) -> bool:
    return _HEADER.match(start) is not None


def read(path: Path, cursor: Cursor | None = None) -> Transcript:
    from plasticity.hosts.gemini.reader import GeminiReader

    return GeminiReader(path, cursor)


def header(path: Path) -> tuple[str, bool]:
    """The file's own id, and whether that is a subagent's."""
    found = _HEADER.match(start := _start_of(path))
    return (
        (found[1].decode(errors="replace"), bool(_SUBAGENT.search(start))) if found else ("", False)
    )


def start_time(path: Path) -> str:
    found = _START_TIME.search(_start_of(path))
    return found[1].decode() if found else ""


def _start_of(path: Path) -> bytes:
    with suppress(*UNREADABLE), open_bytes(path, 4096) as file:
        return file.read(400)
    return b""


def session_of(path: Path) -> str:
    name, is_child = header(path)
    return path.parent.name if is_child and path.parent.parent.name == "chats" else name


def is_subagent(path: Path) -> bool:
    return header(path)[1]


def subagents_of(path: Path) -> list[Path]:
    session = session_of(path)
    return [Path(found.path) for found in find(path.parent / session)] if session else []


def main_file(root: Path, path: Path, session: str) -> Path:
    files = path.parent.parent.glob("session-*.json*") if is_subagent(path) else ()
    return next((file for file in files if session[:8] in file.name), path)


def side_files(path: Path) -> list[Path]:
    """None is archived: they are the whole project's, and outlast its sessions."""
    return []


def project_files(path: Path) -> Path | None:
    """The folder with `.project_root` and `logs.json`, unless the file was copied away from it."""
    chats = next((folder for folder in original(path).parents[:2] if folder.name == "chats"), None)
    names = (".project_root", "logs.json")
    return chats.parent if chats and any(chats.with_name(n).exists() for n in names) else None
