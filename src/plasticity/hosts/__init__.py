"""Internal. The coding agents' programs, one folder each, behind the protocol in `host.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plasticity.hosts.claude import ClaudeCode

if TYPE_CHECKING:
    from plasticity.domain.paths import Paths
    from plasticity.hosts.host import Host

DEFAULT: Host = ClaudeCode()
"""The host that is meant where none is named."""
HOSTS: dict[str, Host] = {host.name: host for host in (DEFAULT,)}


def inside_agent() -> bool:
    """Whether any host's agent may have started this process."""
    return any(host.inside_agent() for host in HOSTS.values())


def session_id() -> str:
    """The session that started this process. Empty outside one."""
    return next(filter(None, (host.session_id() for host in HOSTS.values())), "")


def project_folder() -> str:
    """The folder that the session was opened in. Empty if no host says."""
    return next(filter(None, (host.project_folder() for host in HOSTS.values())), "")


def environment(paths: Paths) -> dict[str, str]:
    """The variables that lead another process to the same hosts' folders."""
    return {k: v for host in HOSTS.values() for k, v in host.environment(paths).items()}
