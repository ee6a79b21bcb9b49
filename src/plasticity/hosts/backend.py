"""What the hosts' programs share as model backends."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from plasticity.domain.settings import ModelSettings
from plasticity.hosts.host import Host
from plasticity.llm import supervisor
from plasticity.llm.model import Backend, ModelError, Payers


class ProgramBackend(Backend):
    """A host's program. Its login pays, unless the owner agreed to something else."""

    payer_names: ClassVar[str]
    """A regex for the variables and settings that put a key, or a server, before the login."""

    def __init__(self, settings: ModelSettings, agreed: Payers | None = None) -> None:
        """`agreed` is None for a consent from before payers were recorded."""
        super().__init__(settings)
        self._agreed = agreed

    def inherited(self) -> dict[str, str]:
        return dict(os.environ)

    def payers(self) -> Payers:
        return tuple(sorted(self._payers().values()))

    def environment(self) -> dict[str, str]:
        """What is inherited, with every payer that the owner agreed to and no other."""
        present = self._payers()
        agreed = set(present.values() if self._agreed is None else self._agreed)
        if missing := ", ".join(sorted(agreed.difference(present.values()))):
            advice = "Set it for this job too, or choose again: plasticity model on"
            raise ModelError("unavailable", f"you agreed to {missing}, which is not set. {advice}")
        others = {name for name, payer in present.items() if payer not in agreed}
        return {name: value for name, value in self.inherited().items() if name not in others}

    def _payers(self) -> dict[str, str]:
        """How the terms name each variable. Of a value, only a server's host is ever kept."""
        return {
            name: f"{name} ({urlsplit(value).hostname})" if name.endswith("_URL") else name
            for name, value in self.inherited().items()
            if re.fullmatch(self.payer_names, name) and value.lower() not in ("", "0", "false")
        }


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
