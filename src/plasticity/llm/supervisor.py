"""Runs a program so that nothing of it outlives the deadline, or the process that started it.

A `finally` cannot run after SIGKILL. So the program runs under this module, in its own process
group, which it kills as soon as the pipe from its parent closes.
"""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from plasticity.runtime.detach import OWN_GROUP, kill_group


def run(
    command: Sequence[str],
    stdin: bytes,
    env: Mapping[str, str],
    timeout: float,
    cwd: Path | None = None,
) -> tuple[bytes, bytes]:
    """The program's stdout and stderr. Raises `subprocess.TimeoutExpired`."""
    with tempfile.TemporaryDirectory(prefix="plasticity-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "stdin").write_bytes(stdin)
        # Files and not pipes, which a grandchild could hold open.
        with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
            child = subprocess.Popen(
                [sys.executable, "-I", "-m", __name__, str(cwd or folder), *command],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=env,
                **OWN_GROUP,
            )
        with child:
            try:
                child.wait(timeout)
            finally:
                kill_group(child.pid)
        return (folder / "stdout").read_bytes(), (folder / "stderr").read_bytes()


def _end_with_parent() -> None:
    os.read(0, 1)
    kill_group(os.getpid())


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with open("stdin", "rb") as prompt:
        with suppress(PermissionError):  # Windows cannot remove an open file.
            os.unlink("stdin")
        sys.exit(subprocess.call(sys.argv[2:], stdin=prompt, cwd=sys.argv[1]))
