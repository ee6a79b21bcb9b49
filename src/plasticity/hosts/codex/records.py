"""The records of a Codex rollout, and what their texts say of how a call ended."""

import json
import re
from typing import Any, NamedTuple

import msgspec


class RolloutItem(msgspec.Struct, gc=False):
    """What newer versions write when something is complete."""

    type: str = ""
    id: str = ""
    status: str | None = None
    content: Any = None
    command: Any = None
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    changes: dict[str, dict[str, Any]] | None = None
    server: str | None = None
    tool: str | None = None
    arguments: Any = None


class Payload(msgspec.Struct, gc=False):
    type: str = ""
    role: str | None = None
    content: Any = None
    message: Any = None
    item: RolloutItem | None = None
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    output: Any = None
    # Of the header, `session_meta`.
    id: str | None = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    cwd: str | None = None
    source: Any = None
    originator: str | None = None
    agent_role: str | None = None
    subagent_history_start_ordinal: int | None = None

    @property
    def subagent(self) -> Any:
        return self.source.get("subagent") if isinstance(self.source, dict) else None

    @property
    def session(self) -> str:
        """A subagent's is its parent's."""
        spawn = self.subagent.get("thread_spawn") if isinstance(self.subagent, dict) else None
        parent = spawn.get("parent_thread_id") if isinstance(spawn, dict) else None
        named = (self.session_id, self.parent_thread_id, parent) if self.subagent else ()
        return str(next((name for name in named if name and name != self.id), self.id or ""))


class RolloutLine(msgspec.Struct, gc=False):
    type: str = ""
    timestamp: str | None = None
    ordinal: int | None = None
    payload: Payload = msgspec.field(default_factory=Payload)


decode = msgspec.json.Decoder(RolloutLine).decode


class Ending(NamedTuple):
    output: str
    failed: bool = False
    process: str = ""
    """The id by which it is polled, if it is still running."""


_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)
_ERROR = re.compile(
    r"Script failed|[\w ]{1,20} blocked by |\w+ (?:verification )?failed|"
    r"[\w ]{1,20} rejected by user"
)
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`"""
_CALLED = re.compile(
    rf"""tools\.(?:(apply_patch)\(|(exec_command)\(\s*\{{[^{{}}]{{0,500}}?\bcmd["']?\s*:)\s*({_STRING})""",
    re.S,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""


def ending(output: Any) -> Ending:
    if isinstance(output, list):
        parts = [ending(text_of(part)) for part in output]
        return Ending("\n".join(p.output for p in parts if p.output), any(p.failed for p in parts))
    text = text_of(output)
    if result := as_object(text):
        about = result.get("metadata", result)
        failed = isinstance(about, dict) and bool(about.get("exit_code"))
        return Ending(text_of(result["output"]) if "output" in result else text, failed)
    header, divided, body = text.partition("\nOutput:\n")
    if code := _EXIT.search(header):
        return Ending(body, code[1] != "0")
    if running := _RUNNING.search(header):
        return Ending(body, process=running[1])
    is_script = divided and header.startswith("Script ")
    return Ending(
        body if is_script else text.removeprefix("Script error:\n"), bool(_ERROR.match(text))
    )


def as_object(text: Any) -> dict[str, Any]:
    try:
        value = json.loads(text) if isinstance(text, str) and text.startswith("{") else text
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def calls_in(script: str) -> list[tuple[str, dict[str, str]]]:
    """The commands and patches that a script spells out. A denied one leaves no other trace."""
    return [
        (found[1] or found[2], {"command": _unquoted(found[3])})
        for found in _CALLED.finditer(script[:1_000_000])
    ]


def _unquoted(literal: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    text = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", plain, literal[1:-1], flags=re.S)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
