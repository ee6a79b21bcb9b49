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
_SUBAGENT = re.compile(rb'"kind":\s*"subagent"')


def recognises(start: bytes) -> bool:
    return _HEADER.match(start) is not None


def read(path: Path, cursor: Cursor | None = None) -> Transcript:
    from plasticity.hosts.gemini.reader import GeminiReader

    return GeminiReader(path, cursor)


def header(path: Path) -> tuple[str, bool]:
    """The file's own id, and whether that is a subagent's."""
    with suppress(*UNREADABLE), open_bytes(path, 4096) as file:
        if found := _HEADER.match(start := file.read(400)):
            return found[1].decode(errors="replace"), _SUBAGENT.search(start) is not None
    return "", False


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
