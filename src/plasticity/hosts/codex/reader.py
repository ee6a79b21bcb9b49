"""Streams one Codex rollout as events, whether the model calls tools directly or from scripts."""

import re
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from urllib.parse import unquote

from plasticity.domain import sha256
from plasticity.domain.events import Call, Event, Injection, Turn
from plasticity.domain.session import Cursor
from plasticity.hosts.codex import layout, records
from plasticity.hosts.codex.records import Ending, Payload, RolloutItem, RolloutLine, text_of
from plasticity.hosts.reader import Head, LineReader, seconds, translated_calls
from plasticity.runtime.context import MARK
from plasticity.runtime.wire import codex, patch

_SCRIPT = "exec"
_OUR_DENIAL = re.compile(r"blocked by PreToolUse hook: " + re.escape(MARK))
_COPYING_SECONDS = 0.5  # An older fork stamps what it copies with the time at which it began.

_Step = tuple[str, list[tuple[str, object]], Ending | None]
"""One thing that a call did: the tool's own name, its translation, and how it ended."""


class CodexReader(LineReader[RolloutLine]):
    host = codex.NAME
    decode = staticmethod(records.decode)

    def __init__(self, path: Path, cursor: Cursor | None = None) -> None:
        super().__init__(path, cursor)
        self._thread = self._agent = self._agent_type = self._cwd = ""
        self._own_from, self._copied_until = 0, 0.0
        self._open: dict[str, tuple[Head, Payload]] = {}
        """The calls that have no output yet."""
        self._items: list[_Step] = []
        """What the scripts among them have done so far."""
        self._running: dict[str, Call] = {}
        """Commands that outlasted their call, by process id or else by call id."""
        self._outlasting: list[str] = []
        """The commands that were still running when their turn ended."""
        self._in_turn = False

    def _records(self, file: BufferedIOBase) -> Iterator[RolloutLine]:
        # Only the first header is the file's own: a fork copies its parent's.
        line = layout.header(self.path)
        meta, subagent = line.payload, line.payload.subagent
        self.session, self._thread = meta.session, meta.id or ""
        self.folder = self._cwd = meta.cwd or ""
        self.attended = meta.source not in ("exec", "mcp") and meta.originator != "codex_exec"
        self.has_main = bool(self.session) and not subagent
        if subagent:
            self._agent = self._thread
            self._agent_type = meta.agent_role or (
                subagent if isinstance(subagent, str) else "default"
            )
        self._own_from = meta.subagent_history_start_ordinal or 0
        if meta.forked_from_id and line.ordinal is None:
            self._copied_until = seconds(line.timestamp) + _COPYING_SECONDS
        return super()._records(file)

    def _head(self, name: str = "", text: str = "") -> Head:
        uuid = name or f"{self._thread}:{self._at:.3f}:{sha256(text)[:8]}"
        return uuid, self._at, self._offset, self._agent, self._agent_type, self.attended

    def _read(self, record: RolloutLine) -> None:
        payload, kind = record.payload, record.payload.type
        if record.ordinal is not None and record.ordinal < self._own_from:
            return
        self._note_time(record.timestamp)
        if record.type == "turn_context":
            self._cwd = payload.cwd or self._cwd
        elif kind in ("function_call", "custom_tool_call") and payload.call_id:
            self._open[payload.call_id] = self._head(payload.call_id), payload
        elif kind in ("function_call_output", "custom_tool_call_output"):
            if opened := self._open.pop(payload.call_id or "", None):
                self._output(*opened, payload.output)
        elif kind in ("task_started", "task_complete", "turn_aborted"):
            if self._reply and kind == "turn_aborted":
                self._reply.cut_short = True
            self._end_turn()
        elif self._at <= self._copied_until and self._copied_until:
            return  # A copied call is known by its id, but copied words have none.
        elif kind == "user_message":
            text = text_of(payload.message)
            self._prompt(self._head(text=text), text)
        elif kind == "item_completed" and payload.item:
            self._item(payload.item)
        elif kind == "message":
            text = text_of(payload.content)
            if payload.role == "assistant" and text:
                self._say(self._head(text=text), text)
            elif payload.role == "developer" and text.startswith(MARK):
                self._events.append(Injection(*self._head(text=text), text, "hook"))

    def _prompt(self, head: Head, text: str) -> None:
        if self._agent:
            self._events.append(Injection(*head, text, "task"))
        elif (words := codex.typed(text)) and not words.startswith(MARK):
            self._events.append(Turn(*head, words, "queued" if self._in_turn else "prompt"))
            self._in_turn = True

    def _item(self, item: RolloutItem) -> None:
        if item.type == "UserMessage":
            self._prompt(self._head(item.id), text_of(item.content))
        elif item.status == "declined" and not self._open and self._running:
            call = self._running.pop(next(reversed(self._running)))
            call.rejected = True
            self._events.append(call)
        elif item.id.startswith("exec-") and (step := self._step(item)):  # Done by a script.
            line = codex.command_line(item.command)
            if key := next((k for k, c in self._running.items() if line and c.command == line), ""):
                self._finish(self._running.pop(key), step[2])
            elif self._open:
                self._items.append(step)
            elif line in self._outlasting:  # It has been given already, with no result.
                self._outlasting.remove(line)
            else:  # Its script went on after its call had returned.
                self._emit(self._head(item.id), [step], is_part=True)

    def _step(self, item: RolloutItem) -> _Step | None:
        ended = Ending(
            item.aggregated_output or "", bool(item.exit_code) or item.status == "failed"
        )
        if item.type == "CommandExecution":
            folder = unquote((item.cwd or "").removeprefix("file://")) or self._cwd
            return "exec_command", [*codex.steps("shell", {"command": item.command}, folder)], ended
        if item.type == "FileChange":
            return "apply_patch", [*_changes(item)], ended
        if item.type == "McpToolCall":
            tool = f"mcp__{item.server}__{item.tool}"
            return tool, [(tool, item.arguments)], ended
        return None

    def _planned(self, call: Payload, ended: Ending | None) -> list[_Step]:
        """What a call does, going by its own arguments. Of a script, only what it spells out."""
        if call.name == _SCRIPT:
            named = [*records.calls_in(text_of(call.input))]
        else:
            space = call.namespace or ""
            tool = f"{space.rstrip('_')}__{call.name}" if space.startswith("mcp__") else call.name
            named = [(tool, records.as_object(call.arguments) or {"input": text_of(call.input)})]
        return [(tool, [*codex.steps(tool, given, self._cwd)], ended) for tool, given in named]

    def _output(self, head: Head, call: Payload, output: object) -> None:
        ended, said = records.ending(output), text_of(output)
        cut_short = said.startswith(("aborted by user", "Script running"))
        steps = self._planned(call, None if cut_short else ended)
        if call.name == "write_stdin":
            process = str(records.as_object(call.arguments).get("session_id"))
            # A slow command ends at the poll that sees it end, and the failure is the command's.
            if (slow := self._running.get(process)) and not cut_short:
                slow.output += ended.output
                if not ended.process:
                    self._finish(self._running.pop(process), ended._replace(output=slow.output))
                steps = self._planned(call, Ending(""))
            else:
                steps = self._planned(call, ended._replace(process=""))
        elif call.name == _SCRIPT:
            done, self._items = self._items, []
            if not done and not ended.failed and steps and '"session_id"' in said:
                steps = self._planned(call, None)  # Its command is still running.
            # The first step that left no item is where a script failed, or has got to.
            broke_off = cut_short or said.startswith("Script failed")
            steps = done + steps[len(done) :][: broke_off or not done]
            if not steps or (said.startswith("Script failed") and len(steps) == len(done)):
                script = ended._replace(failed=said.startswith("Script failed"))
                steps.append((_SCRIPT, [(_SCRIPT, {"script": text_of(call.input)})], script))
        self._emit(head, steps, is_quiet=call.name == _SCRIPT and not ended.failed)

    def _emit(
        self, head: Head, steps: list[_Step], is_part: bool = False, is_quiet: bool = False
    ) -> None:
        for number, (native, translation, ended) in enumerate(steps):
            name = f"{head[0]}/{number}" if number else head[0]
            for call in translated_calls(head, name, native, translation, codex.actions):
                call.part_of = head[0] if is_part or call.id != head[0] else ""
                if ended is None or ended.process:
                    call.output = ended.output if ended else ""
                    self._running[(ended and ended.process) or call.id] = call
                else:
                    call.is_quiet = is_quiet
                    self._finish(call, ended)

    def _finish(self, call: Call, ended: Ending | None) -> None:
        output, failed, _ = ended or Ending("")
        call.stopped = failed and _OUR_DENIAL.search(output, 0, 100) is not None
        call.rejected = failed and "rejected by user" in output[:2000]
        self._answer(call, output, failed)

    def _end_turn(self) -> None:
        """What is still running says nothing of how it ends, so it stays unanswered."""
        unfinished = self._unfinished()
        self._events += unfinished
        self._outlasting += [e.command for e in unfinished if isinstance(e, Call) and e.command]
        self._in_turn, self._reply = False, None

    def _unfinished(self) -> list[Event]:
        for head, call in self._open.values():
            self._emit(head, self._planned(call, None)[:1] or [(_SCRIPT, [(_SCRIPT, {})], None)])
        found: list[Event] = [*self._running.values()]
        self._open, self._items, self._running = {}, [], {}
        return found


def _changes(item: RolloutItem) -> Iterator[tuple[str, object]]:
    for path, change in (item.changes or {}).items():
        if change.get("type") == "add":
            yield patch.added(path, text_of(change.get("content")))
        elif change.get("type") == "delete":
            yield patch.deleted(path)
        else:
            lines = text_of(change.get("unified_diff")).removesuffix("\n").split("\n")
            start = next((n for n, line in enumerate(lines) if line.startswith("@@")), 0)
            yield from patch.updated(path, lines[start:], text_of(change.get("move_path")))
