"""Separates what the owner typed from what a machine wrote in the user's role."""

import re

from plasticity.hosts.claude.records import Block, Text
from plasticity.runtime.context import MARK

_WRAPPER = re.compile(
    r"<(system[-_](?:reminder|instructions?)|ide_[a-z_]+|browser_instruction)>.*?(?:</\1>|\Z)", re.S
)
_MACHINE_TAG = re.compile(
    r"<(?:command|local-command|bash|task|teammate|user-prompt|user-memory|session-start|"
    r"post-tool|pre-tool|agent|channel|scheduled)-[\w-]+[ >]"
)
_MACHINE_OPENINGS = (
    MARK,
    "[Request interrupted",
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
