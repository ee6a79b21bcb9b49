"""Streams one transcript as events, from any client version since 1.0."""

import hashlib
import re
from functools import partial
from pathlib import Path

import msgspec

from plasticity.domain.events import (
    UNKNOWN_AGENT,
    Call,
    Channel,
    Event,
    Injection,
    Invocation,
    Reply,
    Turn,
)
from plasticity.domain.session import Cursor
from plasticity.hosts.claude import layout, records
from plasticity.hosts.claude.records import Block, RawRecord, text_of
from plasticity.hosts.reader import Head, LineReader, new_call
from plasticity.runtime.action import CHANGE, COMMAND, TASK
from plasticity.runtime.context import MARK
from plasticity.runtime.wire.claude import actions

_OUR_DENIAL = re.compile(
    r"(?:Error: )?(?:<\w+>)?(?:PreToolUse:\S+ hook[\w ]*: )?" + re.escape(MARK)
)


class Reader(LineReader[RawRecord]):
    host = "claude"
    decode = staticmethod(records.decode)

    def __init__(self, path: Path, cursor: Cursor | None = None) -> None:
        super().__init__(path, cursor)
        self.session = layout.session_of(path)
        self._own_file = layout.is_subagent(path)
        self._agent_type = layout.agent_type_of(path) if self._own_file else ""
        self._queue: list[Turn] = []
        self._absorbed: list[Turn] = []
        self._tasks_seen: set[str] = set()

    def _salvage(self, line: bytes) -> tuple[list[RawRecord], bool]:
        return records.salvage(line)

    def _unfinished(self) -> list[Event]:
        waiting = [*super()._unfinished(), *self._absorbed, *self._queue]
        return [msgspec.structs.replace(event, attended=self.attended) for event in waiting]

    def _read(self, record: RawRecord) -> None:
        kind = record.type
        if kind in ("assistant", "user"):
            in_subagent = self._own_file or record.is_sidechain
            agent = (record.agent_id or UNKNOWN_AGENT) if in_subagent else ""
            self.has_main = self.has_main or not agent
            self._message(record, self._head(record, agent))
        elif kind == "progress":
            inner = record.data and record.data.message
            if record.data and isinstance(inner, RawRecord):
                head = self._head(record, record.data.agent_id or UNKNOWN_AGENT)
                self._message(inner, (inner.uuid or head[0], *head[1:]))
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "queue-operation":
            self._queue_operation(record)

    def _head(self, record: RawRecord, agent: str) -> Head:
        self._note_time(record.timestamp)
        if record.entrypoint:
            self.attended = not record.entrypoint.startswith(("sdk", "mcp", "claude-code-github"))
        self.folder = self.folder or record.cwd or ""
        self.session = self.session or record.session_id or ""
        uuid = record.uuid or f"{self.session}:{self._offset}"
        agent_type = agent and (self._agent_type or self._started_by(record))
        return uuid, self._at, self._offset, agent, agent_type, self.attended

    def _started_by(self, record: RawRecord) -> str:
        """The type that the parent asked for, when the parent's call is in this file."""
        parent = self._waiting.get(record.parent_call or "")
        calls = [parent] if parent else [c for c in self._waiting.values() if c.kind == TASK]
        types = {call.invokes or "general-purpose" for call in calls}
        return types.pop() if len(types) == 1 else UNKNOWN_AGENT

    def _message(self, record: RawRecord, head: Head) -> None:
        content = record.message and record.message.content
        blocks = content if isinstance(content, list) else [Block("text", content or "")]
        if record.type == "user":
            self._user(record, blocks, head)
            return
        if self._absorbed and not head[3]:
            # An older client wrote no other record for a prompt that it slipped into the turn.
            self._events.extend(self._absorbed)
            self._absorbed.clear()
        for block in blocks:
            if block.type == "tool_use" and block.id:
                call = new_call(head, block.id, block.name, block.input, actions)
                call.cwd, call.branch = record.cwd or "", record.git_branch or None
                self._waiting.setdefault(block.id, call)
            elif block.text:
                self._events.append(reply := Reply(*head, block.text))
                self._reply = self._reply if reply.agent else reply

    def _user(self, record: RawRecord, blocks: list[Block], head: Head) -> None:
        results, calls = [], []
        for block in blocks:
            if block.type == "tool_result":
                results.append(block)
                calls.append(self._result(block))
        if self.detailed and len(calls) == 1 and calls[0] and calls[0].kind in (CHANGE, COMMAND):
            calls[0].result = partial(records.add_recorded_result, record.tool_use_result)
        if len(results) == len(blocks) == 1 and not (blocks[0].is_error or record.user_feedback):
            return  # Most are a result and no more.
        if agent := head[3]:
            if not results and agent not in self._tasks_seen:
                self._tasks_seen.add(agent)
                self._events.append(Injection(*head, text_of(blocks), "task"))
            return
        if record.is_meta or record.is_compact_summary or record.prompt_source == "system":
            return
        if record.origin and record.origin.kind != "human":
            return
        for block, call in zip(results, calls, strict=True):
            body = text_of(block.content) if block.is_error else ""
            if body.startswith(records.REJECTION) and (text := records.feedback(body)):
                self._turn(head, text, "rejection", call)
                return
        if results and (text := records.typed(record.user_feedback)):
            self._turn(head, text, "rejection" if results[0].is_error else "note", calls[0])
        elif len(blocks) > len(results):
            if text := records.typed(blocks):
                self._turn(head, text, "note" if results else "prompt", calls[0] if calls else None)
            elif name := records.slash_command(text_of(blocks)):
                self._reply = None
                self._events.append(Invocation(*head, name))
            elif self._reply and text_of(blocks).startswith(records.INTERRUPTION):
                self._reply.cut_short = True

    def _result(self, block: Block) -> Call | None:
        call = self._waiting.pop(block.tool_use_id, None)
        if call:
            output = text_of(block.content)
            self._answer(call, output, bool(block.is_error))
            call.rejected = call.is_error and output.startswith(records.REJECTION)
            call.stopped = call.is_error and _OUR_DENIAL.match(output) is not None
        return call

    def _turn(self, head: Head, text: str, channel: Channel, about: Call | None = None) -> None:
        alias, self._reply = "", None if channel == "prompt" else self._reply
        for waiting in (self._absorbed, self._queue):
            if not alias and (same := next((t for t in waiting if t.text in text), None)):
                waiting.remove(same)
                alias = same.uuid
        self._events.append(Turn(*head, text, channel, alias, about))

    def _attachment(self, record: RawRecord) -> None:
        found = record.attachment
        in_subagent = self._own_file or record.is_sidechain
        if found and (text := found.context):
            head = self._head(record, (record.agent_id or UNKNOWN_AGENT) if in_subagent else "")
            self._events.append(Injection(*head, text, found.hook_event or ""))
        elif found and found.type == "queued_command" and not in_subagent:
            by_person = found.origin.kind == "human" if found.origin else not found.is_meta
            text = records.typed(found.prompt)
            if text and by_person and found.command_mode in (None, "prompt"):
                self._turn(self._head(record, ""), text, "queued")
            else:
                self._absorbed = [turn for turn in self._absorbed if turn.text != text]

    def _queue_operation(self, record: RawRecord) -> None:
        """A queued prompt counts from here only if no later record repeats it."""
        text = records.typed(record.content)
        if record.operation == "enqueue":
            name = hashlib.sha256(f"{record.timestamp}{text}".encode()).hexdigest()[:32]
            if text and not text.startswith(("/", '{"')):  # The client queues its own JSON too.
                head = self._head(record, "")
                self._queue.append(Turn(record.uuid or name, *head[1:], text, "queued"))
        elif record.operation == "popAll":  # The owner took them back to edit.
            self._queue.clear()
        elif record.operation == "remove" and self._queue:
            same = (turn for turn in self._queue if turn.text == text or not record.content)
            if taken := next(same, None):
                self._queue.remove(taken)
                self._absorbed.append(taken)
