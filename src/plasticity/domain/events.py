"""What happened in a session, in terms that no client version changes."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from plasticity.runtime.action import Action

Channel = Literal["prompt", "rejection", "note", "queued"]
UNKNOWN_AGENT = "subagent"
"""The id or type of a subagent whose transcript gives none."""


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
    """In Claude Code's terms on every host: to show and to compare, and not to test for."""
    wire: Callable[[str, object, str], list[Action]]
    kind: str
    """One of the kinds in `runtime.action`."""
    command: str = ""
    path: str = ""
    """The one file that it reads or changes."""
    invokes: str | None = None
    """The skill, slash command or type of subagent that it starts. Empty if it names none."""
    answered: bool = False
    output: str = ""
    """The result's text. A long one keeps its start and its end."""
    is_error: bool = False
    rejected: bool = False
    """The owner said no, so it did not run."""
    stopped: bool = False
    """One of our guards denied it. `output` is the reason, which may quote the very error."""
    millis: int = 0
    cwd: str = ""
    branch: str | None = None
    """The shell's folder and the session's branch when it was made, if they are on record."""
    result: Callable[[Action], None] | None = None
    """Adds to an action what else the result tells: a file's old text, a command left running."""
    part_of: str = ""
    """For a further file of a patch, or step of a script, the id of the call that it counts as."""
    is_quiet: bool = False
    """Whether it ran in a script whose own result shows no failure."""

    def actions(self, folder: str = "") -> list[Action]:
        """As the hook would have seen it. Built on demand, as the sweep needs only the fields."""
        return self.wire(self.tool, self.input, folder)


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
    cut_short: bool = False
    """The owner interrupted the turn after it. This is set once the reader gets that far."""


class Invocation(Event, gc=False):
    """A slash command that the owner typed, without its slash."""

    name: str


class Injection(Event, gc=False):
    """Text that the transcript shows was put in front of the model by a hook or as a task."""

    text: str
    event: str
    """The hook event, or `task` for the text that started a subagent."""
