"""Claude Code's side of the hook: its tools, events, variables and replies."""

from plasticity.runtime.action import CALL, CHANGE, COMMAND, READ, TASK, Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELL_TOOLS = ("Bash", "PowerShell")
READ_TOOLS = ("Read", "Grep")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
AGENT_TOOLS = ("Agent", "Task")
TOOLS = {COMMAND: SHELL_TOOLS, READ: READ_TOOLS, CHANGE: EDIT_TOOLS, TASK: AGENT_TOOLS}
_KINDS = {tool: kind for kind, tools in TOOLS.items() for tool in tools}


def actions(tool: str, arguments: object, folder: str = "") -> "list[Action]":
    """What one tool call does. Claude Code's calls do one thing each; other hosts' may do more."""
    given = arguments if isinstance(arguments, dict) else {}
    kind = _KINDS.get(tool, CALL)
    action = Action(kind, folder, tool, given)
    action.path = _text(given, "file_path") or _text(given, "notebook_path") or _text(given, "path")
    if kind == COMMAND:
        action.text = _text(given, "command")
        action.shell = "powershell" if tool == "PowerShell" else "sh"
    elif tool == "Write":
        action.after = _text(given, "content")
    elif kind == CHANGE:
        edits = given.get("edits")
        action.fragments = [
            (_text(edit, "old_string"), _text(edit, "new_string") or _text(edit, "new_source"))
            for edit in (edits if isinstance(edits, list) else [given])
            if isinstance(edit, dict)
        ]
    elif kind == TASK:
        action.text, action.title = _text(given, "prompt"), _text(given, "description")
        action.agent_type = _text(given, "subagent_type") or "general-purpose"
    return [action]


def _text(fields: "dict[str, Any]", name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""
