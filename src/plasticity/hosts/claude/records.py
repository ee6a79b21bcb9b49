"""The records of a transcript, and what in them the owner typed and no machine wrote."""

import json
import re
from contextlib import suppress
from typing import Any, TypedDict

import msgspec

from plasticity.runtime.action import Action
from plasticity.runtime.context import MARK
from plasticity.runtime.wire.claude import add_result

KNOWN_TYPES = ("user", "assistant", "attachment", "progress", "queue-operation")


class _Shape(msgspec.Struct, gc=False):
    type: str = ""


class Text(_Shape, gc=False):
    text: str | None = None


class Block(Text, gc=False):
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: str | list[Text] | dict[str, Any] | None = None


class Message(msgspec.Struct, gc=False):
    content: str | list[Block] | None = None


class Origin(msgspec.Struct, gc=False):
    kind: str = ""


class HookOutput(msgspec.Struct, gc=False, rename="camel"):
    additional_context: str | None = None


class HookReply(msgspec.Struct, gc=False, rename="camel"):
    hook_specific_output: HookOutput | None = None


class Attachment(_Shape, gc=False, rename="camel"):
    content: Any = None
    prompt: str | list[Text] | None = None
    command_mode: str | None = None
    hook_event: str | None = None
    response: HookReply | str | None = None
    origin: Origin | None = None
    is_meta: bool | None = None

    @property
    def context(self) -> str:
        """What a hook put in front of the model, if that is what this records."""
        if self.type == "hook_additional_context":
            content = self.content
            return "\n".join(map(str, content)) if isinstance(content, list) else str(content)
        if self.type == "async_hook_response" and isinstance(self.response, HookReply):
            return (self.response.hook_specific_output or HookOutput()).additional_context or ""
        return ""


class Progress(_Shape, gc=False, rename="camel"):
    message: "RawRecord | str | None" = None
    agent_id: str | None = None


_NO_RESULT = msgspec.Raw(b"null")


class RawRecord(_Shape, gc=False, rename="camel"):
    uuid: str | None = None
    timestamp: str | float | None = None
    session_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    tool_use_result: msgspec.Raw = _NO_RESULT
    entrypoint: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    prompt_source: str | None = None
    origin: Origin | None = None
    user_feedback: str | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    data: Progress | None = None
    parent_call: str | None = msgspec.field(default=None, name="parentToolUseID")
    operation: str | None = None
    content: str | list[Text] | None = None


decode = msgspec.json.Decoder(RawRecord).decode
_scan = json.JSONDecoder(strict=False).raw_decode


def salvage(line: bytes) -> tuple[list[RawRecord], bool]:
    """The slow path: the records in a line that `decode` refused, and whether any of it was bad.

    It takes records joined on one line, a BOM, invalid UTF-8 and lone surrogates.
    """
    text, records, bad = line.decode("utf-8-sig", "replace").strip("\0 \t\r\n"), [], False
    while text:
        try:
            value, end = _scan(text)
            text = text[end:].lstrip()
            if value["type"] in KNOWN_TYPES:
                records.append(
                    decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
                )
        except (KeyError, TypeError, msgspec.DecodeError) as error:
            bad = bad or not isinstance(error, KeyError)
        except (ValueError, RecursionError):
            return records, True
    return records, bad


class _RecordedResult(TypedDict, total=False):
    """The fields that `add_result` reads. The others are long."""

    type: Any
    originalFile: Any
    backgroundTaskId: Any
    interrupted: Any


_decode_result = msgspec.json.Decoder(_RecordedResult).decode


def add_recorded_result(recorded: msgspec.Raw, action: Action) -> None:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        add_result(action, dict(_decode_result(recorded)))


def text_of(content: str | list[Text] | list[Block] | dict[str, Any] | None) -> str:
    if isinstance(content, list):
        return "\n".join([block.text for block in content if block.text])
    return content if isinstance(content, str) else ""


_WRAPPER = re.compile(
    r"<(system[-_](?:reminder|instructions?)|ide_[a-z_]+|browser_instruction)>.*?(?:</\1>|\Z)", re.S
)
_MACHINE_TAG = re.compile(
    r"<(?:command|local-command|bash|task|teammate|user-prompt|user-memory|session-start|"
    r"post-tool|pre-tool|agent|channel|scheduled)-[\w-]+[ >]"
)
# Another agent's words, under a line or two that the client writes to introduce them.
_RELAYED = re.compile(
    r"(?:[^\n<]{0,200}:[ \t]*\r?\n\s*){1,2}"
    r"<(?:(?:teammate|agent|peer|cross-session|task)[-_](?:message|notification)|channel)[ >]"
    r"|(?:another|a peer|a teammate) [\w ]{0,30}\bsent (?:you )?(?:a|this) message",
    re.I,
)
INTERRUPTION = "[Request interrupted"
_MACHINE_OPENINGS = (
    MARK,
    INTERRUPTION,
    "Base directory for this skill:",
    "Caveat: The messages below",
    "Implement the following plan:",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "The user wants to clarify these questions",
    "This session is being continued from",
    "Tool loaded.",
    "Unknown skill:",
    "Unknown slash command:",
)
_COMMAND = re.compile(r"<command-name>/?([\w:.-]{1,80})</command-name>")
_FEEDBACK = re.compile(r"the user said:|reason for the rejection:")
_CLIENT_NOTE = "\n\nNote: The user's next message"

REJECTION = "The user doesn't want to"


def typed(content: str | list[Text] | list[Block] | None) -> str:
    """The part of a message that a person typed."""
    parts = (
        [block.text or "" for block in content] if isinstance(content, list) else [content or ""]
    )
    kept = []
    for part in parts:
        part = (_WRAPPER.sub("", part) if "<" in part else part).strip()
        if _RELAYED.match(part):
            continue
        if part and not part.startswith(_MACHINE_OPENINGS) and not _MACHINE_TAG.match(part):
            kept.append(part.partition(MARK)[0].strip())
    return "\n".join(kept)


def feedback(rejection: str) -> str:
    """What the owner said when rejecting a call, from the result that the client wrote."""
    parts = _FEEDBACK.split(rejection, 1)
    return typed(parts[1].partition(_CLIENT_NOTE)[0]) if len(parts) == 2 else ""


def slash_command(text: str) -> str:
    found = _COMMAND.search(text, 0, 400) if text.startswith("<command-") else None
    return found[1] if found else ""
