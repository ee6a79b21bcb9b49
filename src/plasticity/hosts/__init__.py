"""Internal. The coding agents' programs, one folder each, behind the protocol in `host.py`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from plasticity.hosts.claude import ClaudeCode
from plasticity.hosts.codex import Codex
from plasticity.hosts.gemini import Gemini

if TYPE_CHECKING:
    from plasticity.domain.paths import Paths
    from plasticity.hosts.host import Host

DEFAULT: Host = ClaudeCode()
"""The host that is meant where none is named. Skills, commands and agents are grown for it."""
HOSTS: dict[str, Host] = {host.name: host for host in (DEFAULT, Codex(), Gemini())}

# What the agents that are no host of ours set in their shells, and not in the owner's terminal.
_OTHER_AGENTS = (
    *("CURSOR_AGENT", "CURSOR_SANDBOX", "COPILOT_CLI", "CLINE_ACTIVE", "OPENCODE"),
    *("QWEN_CODE", "GOOSE_TERMINAL", "AUGMENT_AGENT", "ANTIGRAVITY_AGENT"),
)


def recorded(paths: Paths) -> list[Host]:
    """Those that `init` has connected, if it was one that kept a record."""
    return [host for host in HOSTS.values() if (paths.connections / host.name).exists()]


def connected(paths: Paths) -> list[Host]:
    """Those to serve and to learn from. Before `init` has named any, that is the default one."""
    return recorded(paths) or [DEFAULT]


def inside_agent(but: str = "") -> bool:
    """Whether any agent may have started this process. `but` is a host whose own hook this is."""
    # Several agents name themselves here. A program's own hooks end the name with `_harness`.
    named = os.environ.get("AI_AGENT", "")
    return (
        any(host.inside_agent() for host in HOSTS.values() if host.name != but)
        or any(map(os.environ.get, _OTHER_AGENTS))
        or bool(named and not but and not named.endswith("_harness"))
    )


def session_id() -> str:
    """The session that started this process. Empty outside one."""
    return next(filter(None, (host.session_id() for host in HOSTS.values())), "")


def project_folder() -> str:
    """The folder that the session was opened in. Empty if no host says."""
    return next(filter(None, (host.project_folder() for host in HOSTS.values())), "")


def write_sample(paths: Paths, now: float) -> None:
    """Give the default host a made-up history, and an instruction file."""
    from plasticity.hosts.claude import sample

    own = DEFAULT.instruction_files(paths)[0]
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_text(sample.INSTRUCTIONS, encoding="utf-8")
    sample.write(DEFAULT.transcript_folder(paths), now)
