"""One thing that happened in a session, in no host's terms."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

PROMPT = "prompt"  # The owner said something.
COMMAND = "command"  # A shell command line.
READ = "read"  # A file was read or searched.
CHANGE = "change"  # A file was created, edited or deleted.
CALL = "call"  # Any other tool's call.
TASK = "task"  # A subagent was started.
REPLY = "reply"  # The agent ended its turn.
ANY = "any"  # For a check that watches every kind.

# The moments at which a check sees an action. FAILED is AFTER for a call that failed, which some
# hosts report through a hook of its own.
BEFORE, AFTER, FAILED, STOP = "before", "after", "failed", "stop"
PROMPTED = "prompted"
TOUCHING = "touching"  # BEFORE, for the rules that are only delivered and never stop a call.

CREATE, EDIT, DELETE = "create", "edit", "delete"  # What a change does to its file.


class Action:
    """A field that does not apply to the kind keeps its default, which costs nothing to build."""

    text = ""
    """The prompt, the command line, the subagent's task or the reply."""
    native = ""
    """The host's own name for the tool, where `tool` and `input` are translated."""
    shell = "sh"
    """The language of a command: `sh` or `powershell`."""
    cwd = ""
    """The shell's own folder, which follows `cd`, where the host says it."""
    background = False
    """Whether a command was left running, so that its result says nothing of how it ends."""
    is_only_reader = False
    """Whether a command is of a host that has no other tool for reading a file."""
    path = ""
    """The file or folder that the call names, as it was written."""
    before: "str | None" = None
    after: "str | None" = None
    """A changed file's whole text, where it is known."""
    effect = ""
    """CREATE, EDIT or DELETE, where it is known. The side that has no file is an empty text."""
    by: "Action | None" = None
    """The command that made a change, if that was found only after it ran."""
    undoes = False
    """Whether such a change only puts earlier text back, or is one that git brought."""
    fragments: "Sequence[tuple[str, str]]" = ()
    """The old and the new text of each replacement, which is all that most edits record."""
    agent_type = ""
    title = ""
    """The type of a task's subagent, and the task in a few words. A prompt's is what it answers."""
    output = ""
    failed: "bool | None" = None
    """None until the call has a result, and if the host does not say how it ended."""

    def __init__(
        self, kind: str, folder: str = "", tool: str = "", input: "dict[str, Any] | None" = None
    ) -> None:
        self.kind = kind
        self.folder = folder
        # In Claude Code's terms on every host, as `pattern` and `tools` triggers are.
        self.tool = tool
        self.input = input or {}

    @classmethod
    def of(cls, kind: str, text: str, folder: str = "") -> "Action":
        """An action that is only its text, such as a prompt or a reply."""
        action = cls(kind, folder)
        action.text = text
        return action

    @property
    def command(self) -> str:
        """The command line, or nothing for another kind of action."""
        return self.text if self.kind == COMMAND else ""
