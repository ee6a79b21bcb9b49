"""The one place for what differs between POSIX and Windows in handling processes.

It imports `subprocess`, so the hook loads it only to hand work over to the command line.
"""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

PLASTICITY = (sys.executable, "-I", "-m", "plasticity")

# For `Popen`: the child leads its own group, so it outlives us and `kill_group` reaches all of it.
OWN_GROUP: dict[str, Any]

if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

    def kill_group(leader: int) -> None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)

    def lower_priority() -> None:
        import ctypes

        below_normal, kernel = 0x4000, ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(kernel.GetCurrentProcess()), below_normal)

    def become(command: list[str]) -> NoReturn:
        sys.exit(subprocess.call(command))

    def user_id() -> int:
        raise OSError("Windows has no numeric user id")

else:
    OWN_GROUP = {"start_new_session": True}

    def kill_group(leader: int) -> None:
        import signal

        try:
            os.killpg(leader, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):  # It has already ended.
            pass

    def lower_priority() -> None:
        os.nice(10)

    def become(command: list[str]) -> NoReturn:
        os.execv(command[0], command)

    def user_id() -> int:
        return os.getuid()


def start(command: Sequence[str], env: Mapping[str, str] | None = None) -> int:
    """Start a job that goes on after this process ends, and return its process id."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, env=env, **OWN_GROUP
    ).pid
