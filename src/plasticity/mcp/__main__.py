"""Serves `recall`, `check` and `propose` on stdio."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from plasticity.app import agents, home
from plasticity.domain import PlasticityError, describe
from plasticity.store import Store

server = MCPServer(
    "plasticity",
    version=version("agent-plasticity"),
    instructions="The user's approved rules. Call `recall` when a task starts, and `check` before "
    "a command or an edit. When the user corrects you for good, call `propose`.",
    log_level="WARNING",
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


@contextmanager
def _store() -> Iterator[Store]:
    """Opened for each call, as the owner may approve something while the server runs."""
    try:
        with closing(home.open_store()) as store:
            home.follow_upgrade(store, reschedule=False)
            yield store
    except (PlasticityError, OSError, sqlite3.Error) as error:
        raise ToolError(str(error)) from None


@server.tool(annotations=_READS, structured_output=False)
def recall(query: str) -> str:
    """The rules that the user approved for a task, and then lessons, which are only data.

    `query` is the task, in the user's words.
    """
    with _store() as store:
        return agents.recall(store, query, home.current_folder())


@server.tool(annotations=_READS)
def check(
    command: str = "", path: str = "", content: str | None = None, old: str = "", new: str = ""
) -> dict[str, Any]:
    """Whether a shell command or an edit would break a rule that the user approved.

    Give `command`, or `path` with the file's whole new `content`, or with `old` and `new` text.
    Nothing is run or changed. Do not make a call that has `broken` rules. `conditional` rules are
    broken unless you have already done, or been asked for, what they say.
    """
    with _store() as store:
        action = agents.planned(home.current_folder(), command, path, content, old, new)
        found = agents.check(store, action)
    listed = {name: [row._asdict() for row in rows] for name, rows in found._asdict().items()}
    return {"ok": not found.broken, **listed}


@server.tool(annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False))
def propose(text: str) -> str:
    """Queue a lasting rule for the user to approve. It is not in force until they do.

    `text` is an order that stands alone, with its commands and paths in backticks.
    """
    with _store() as store:
        proposal = agents.propose(store, text, home.current_folder())
    assert proposal.learning
    unchecked = f" It has no check: {proposal.unchecked}." if proposal.unchecked else ""
    return (
        f"Queued as {proposal.id}, and not in force. {describe.trigger(proposal.learning)}."
        f"{unchecked} Only the user can approve it, in a terminal: plasticity approve {proposal.id}"
    )


if __name__ == "__main__":
    server.run()
