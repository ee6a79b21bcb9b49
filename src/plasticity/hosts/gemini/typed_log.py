"""A project's `logs.json`, to which only Gemini CLI's terminal interface adds: what was typed.

After `/clear` or `/resume` it still names the session that the program started with. So another
session's entry counts too, if it has the same words and came just before.
"""

import json
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import msgspec

from plasticity.hosts.reader import seconds
from plasticity.store import files

_JUST_BEFORE = 30  # Seconds. Hooks run between the entry and the record.
_CLEARING = ("/clear", "/new")


class TypedEntry(msgspec.Struct, rename="camel", gc=False):
    session_id: str = ""
    message: str = ""
    timestamp: str = ""


class TypedLog:
    def __init__(self, entries: list[TypedEntry]) -> None:
        self._sessions = {entry.session_id for entry in entries}
        self._by_words: defaultdict[str, list[TypedEntry]] = defaultdict(list)
        for entry in entries:
            entry.message = entry.message.strip()
            self._by_words[entry.message].append(entry)

    def has(self, session: str, started: float) -> bool:
        """Whether someone typed in this session, or typed the command that started it."""
        return session in self._sessions or self.find(session, started, *_CLEARING) is not None

    def find(self, session: str, at: float, *texts: str) -> TypedEntry | None:
        """The latest entry of one of these texts that could have become a record at this time."""
        for text in filter(None, texts):
            for entry in reversed(self._by_words.get(text, ())):
                age = at - seconds(entry.timestamp)
                if age >= -1 and (entry.session_id == session or age < _JUST_BEFORE):
                    return entry
        return None


def read(project: Path) -> TypedLog | None:
    """None if the file is damaged. With no file, nothing was typed."""
    return _read(project / "logs.json", files.version(project / "logs.json"))


@lru_cache(maxsize=1)  # A project's sessions are read in a row.
def _read(path: Path, version: tuple[int, ...]) -> TypedLog | None:
    try:
        text = (files.read_bytes(path) or b"[]").decode("utf-8-sig", "replace")
        return TypedLog(msgspec.convert(json.loads(text), list[TypedEntry]))
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None
