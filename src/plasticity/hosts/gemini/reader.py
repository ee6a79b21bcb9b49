"""Streams one Gemini CLI session as events.

A record comes again whenever it changes, and edits to the history remove turns that did happen. So
each thing is taken once, when it is first whole, and those edits are ignored.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import msgspec

from plasticity.domain.events import UNKNOWN_AGENT, Call, Event, Injection, Turn
from plasticity.domain.session import Cursor
from plasticity.hosts.gemini import layout, typed_log
from plasticity.hosts.gemini.typed_log import TypedLog
from plasticity.hosts.reader import LINE_LIMIT, Head, LineReader, seconds, translated_calls
from plasticity.runtime.context import MARK
from plasticity.runtime.wire import gemini
from plasticity.runtime.wire.gemini import AFTER_SUMMARY, text_of
from plasticity.store import files

_CONTEXT = re.compile(r"<hook_context>(.*?)</hook_context>", re.S)
_WORKSPACE = re.compile(r"Workspace Directories:\S*\n\s*- (.+)|working in the directory: (.+)")
_SENT_BACK = "Agent execution blocked: "
_NOT_TYPED = (MARK, "I ran the following shell command:", "<state_snapshot>", "System: ")
_INTERRUPTED = "[The previous response was interrupted"


class _ToolCall(msgspec.Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    timestamp: str | None = None
    result: Any = None


class _Message(msgspec.Struct, rename="camel", gc=False):
    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: Any = None
    display_content: Any = None
    tool_calls: list[_ToolCall] | None = None
    messages: "list[_Message] | None" = None
    """Of a whole session in the older format."""


class GeminiReader(LineReader[_Message]):
    host = gemini.NAME
    decode = staticmethod(msgspec.json.Decoder(_Message).decode)

    def __init__(self, path: Path, cursor: Cursor | None = None) -> None:
        super().__init__(path, cursor)
        self._agent = ""
        self._log: TypedLog | None = None
        """None where it cannot be known what was typed."""
        self._seen: set[str] = set()
        self._held: list[Event] = []
        """A prompt, until the next record shows that it is no summary."""
        self._copying = False
        self._blocked = "", 0
        """The latest reason with which a hook sent the agent back, and where it is."""

    def _records(self, file: BufferedIOBase) -> Iterator[_Message]:
        name, is_subagent = layout.header(self.path)
        self.session, self._agent = layout.session_of(self.path), name if is_subagent else ""
        self.has_main = not is_subagent
        if project := layout.project_files(self.path):
            root = files.read_bytes(project / ".project_root") or b""
            self.folder = root.decode("utf-8-sig", "replace").strip()
            self._log = typed_log.read(project)
        if self._log:
            self.attended = self._log.has(self.session, seconds(layout.start_time(self.path)))
        if not self.path.name.removesuffix(".zst").endswith(".json"):
            yield from super()._records(file)
            return
        whole, damaged = self._salvage(content := file.read(8 * LINE_LIMIT))
        self.skipped_lines, self.cursor = int(damaged), Cursor(offset=len(content))
        for self._offset, message in enumerate(m for part in whole for m in part.messages or ()):
            yield message

    def _head(self, name: str) -> Head:
        agent_type = self._agent and UNKNOWN_AGENT
        return name, self._at, self._offset, self._agent, agent_type, self.attended

    def _read(self, record: _Message) -> None:
        if not record.id:  # The header, or an edit, which also ends a compression.
            self._copying = False
            return
        self._note_time(record.timestamp)
        text = text_of(record.content)
        if record.type == "gemini" and text == AFTER_SUMMARY:
            # The summary came before this, and the latest messages follow again with new ids.
            self._held, self._copying = [], True
        if self._copying:
            return
        self._events += self._held
        self._held = []
        if text and record.id not in self._seen:
            self._seen.add(record.id)
            if record.type == "user":
                self._user(record, text)
            elif record.type == "gemini" and not text.startswith(_INTERRUPTED):
                self._say(self._head(record.id), text)
            elif self._reply and text == "Request cancelled.":
                self._reply.cut_short = True
            elif text.startswith(_SENT_BACK):
                self._blocked = text.removeprefix(_SENT_BACK).strip(), self._offset
        for call in record.tool_calls or ():
            self._call(record, call)

    def _user(self, record: _Message, text: str) -> None:
        head, self._reply = self._head(record.id), None
        parts = record.content if isinstance(record.content, list) else [record.content]
        words = gemini.typed(text_of(parts[0]))
        if words.startswith("<session_context>"):
            found = _WORKSPACE.search(words)
            self.folder = self.folder or (found[found.lastindex or 0].strip() if found else "")
        elif self._agent:
            self._events.append(Injection(*head, text_of(parts[-1]), "task"))
        elif words and words == self._blocked[0]:  # The next read must start at the warning.
            sent_back = Injection(*head, words, "stop")
            sent_back.offset = self._blocked[1]
            self._events.append(sent_back)
        elif words and not words.startswith(_NOT_TYPED) and words != "Please continue.":
            self._prompt(head, words, gemini.typed(text_of(record.display_content)))
        self._held += self._injections(head, text)

    def _prompt(self, head: Head, words: str, shown: str) -> None:
        """In an attended session, what was not entered is a command's expansion or a hook's."""
        entry = self._log and self._log.find(self.session, self._at, words, shown)
        if not entry and gemini.is_send_back(words):
            self._events.append(Injection(*head, words, "stop"))
        elif not entry:
            self._held.append(Turn(*head[:5], not self._log, words, "prompt"))
        elif (name := f"{entry.timestamp}:{entry.message}") not in self._seen:
            self._seen.add(name)
            self.attended = True
            if not entry.message.startswith("/") or entry.message == words:
                self._held.append(Turn(*head[:5], True, entry.message, "prompt"))

    def _injections(self, head: Head, text: str) -> list[Event]:
        found = _CONTEXT.findall(text) if "<hook_context>" in text else ()
        plain = "\n\n".join(found).replace("&lt;", "<").replace("&gt;", ">")
        return [Injection(f"{head[0]}:hook", *head[1:], plain, "hook")] if plain else []

    def _call(self, record: _Message, made: _ToolCall) -> None:
        name = f"{record.id}:{made.id}"  # A call's own id may be only a time.
        if name in self._seen:
            return
        first = self._waiting.pop(name, None)
        head = self._head(record.id)
        head = (*head[:2], first.offset, *head[3:]) if first else head
        steps = gemini.steps(made.name, made.args, self.folder)
        calls = translated_calls(head, name, made.name, [*steps])
        if made.status not in ("success", "error", "cancelled"):
            self._waiting[name] = calls[0]
            return
        self._seen.add(name)
        self._note_time(made.timestamp)
        said, is_error = _response(made.result)
        for call in calls:
            self._finish(call, _CONTEXT.sub("", said).rstrip(), made.status, is_error)
        self._events += self._injections(self._head(name), said)

    def _finish(self, call: Call, output: str, status: str, is_error: bool) -> None:
        failed: bool | None = is_error or status == "error"
        call.rejected = status == "cancelled" and "User denied execution" in output
        call.stopped = bool(failed) and output.startswith(f"Tool execution blocked: {MARK}")
        if call.command and not failed:
            output, failed = gemini.command_result(output)
        if call.rejected or (failed is not None and status != "cancelled"):
            self._answer(call, output, bool(failed) or call.rejected)
        else:  # It was interrupted, or left running.
            self._events.append(call)

    def _unfinished(self) -> list[Event]:
        return [*self._held, *super()._unfinished()]


def _response(result: Any) -> tuple[str, bool]:
    """What the model was told, and whether that was an error."""
    for part in result if isinstance(result, list) else [result]:
        with suppress(LookupError, TypeError, AttributeError):
            response = part["functionResponse"]["response"]
            return text_of(response.get("error") or response.get("output")), "error" in response
    return text_of(result), False
