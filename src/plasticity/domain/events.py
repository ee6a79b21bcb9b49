"""What happened in a session, in terms that no client version changes."""

from typing import Any, Literal

import msgspec

Channel = Literal["prompt", "rejection", "note", "queued"]

SHELL_TOOLS = ("Bash", "PowerShell")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
AGENT_TOOLS = ("Agent", "Task")


class Event(msgspec.Struct, gc=False):
    uuid: str
    at: float
    offset: int
    """Where its first line starts in the transcript."""
    agent: str
    """The subagent's id; empty in the main thread."""
    agent_type: str
    attended: bool


class Call(Event, gc=False):
    """A tool call. `uuid` is that of the record that made it."""

    id: str
    tool: str
    input: dict[str, Any]
    answered: bool = False
    output: str = ""
    """The result's text. A long one keeps its start and its end."""
    is_error: bool = False
    rejected: bool = False
    """The owner said no, so it did not run."""
    millis: int = 0

    @property
    def command(self) -> str:
        """The shell command line, for a shell tool."""
        value = self.input.get("command") if self.tool in SHELL_TOOLS else None
        return value if isinstance(value, str) else ""

    @property
    def path(self) -> str:
        value = self.input.get("file_path") or self.input.get("notebook_path")
        return value if isinstance(value, str) else ""


class Turn(Event, gc=False):
    """Words that the owner typed."""

    text: str
    channel: Channel
    alias: str = ""
    """The `uuid` that it was given while it only waited in the queue."""
    about: Call | None = None
    """The call that was rejected or annotated."""


class Reply(Event, gc=False):
    """What the agent said."""

    text: str


class Invocation(Event, gc=False):
    """A slash command that the owner typed, without its slash."""

    name: str


class Injection(Event, gc=False):
    """Text that the transcript shows was put in front of the model by a hook or as a task."""

    text: str
    event: str
    """The hook event, or `task` for the text that started a subagent."""
