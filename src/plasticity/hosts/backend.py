"""What the hosts' programs share as model backends."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from plasticity.hosts.host import Host
from plasticity.llm import supervisor
from plasticity.llm.model import ModelError


def run(
    host: Host,
    arguments: Sequence[str],
    prompt: str,
    env: Mapping[str, str],
    timeout: float,
    folder: Path | None = None,
) -> tuple[bytes, bytes]:
    """The program's stdout and stderr. It runs in `folder`, or else in an empty one."""
    if (program := host.program()) is None:
        raise ModelError("unavailable", f"`{host.name}` is not on PATH")
    command = [os.path.abspath(program), *arguments]
    try:
        return supervisor.run(command, prompt.encode(), env, timeout, folder)
    except subprocess.TimeoutExpired:
        raise ModelError("timeout", f"no answer within {timeout:g} s", None) from None


def no_result(host: Host, out: bytes, err: bytes) -> ModelError:
    said = (err or out).decode(errors="replace").strip()[-200:]
    # One that printed nothing, as on an unknown flag, never reached the API.
    return ModelError("unavailable", f"`{host.name}` gave no result: {said}", None if out else 0)
