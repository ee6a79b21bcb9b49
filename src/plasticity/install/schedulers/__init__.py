"""Internal. The operating systems' schedulers, and what every one of them can do.

Each has one entry that runs `plasticity upkeep` at the times of all three jobs. That command runs
whatever is due, so a job that was missed is caught up at the next of those times, even by cron.
"""

import shutil
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.domain.settings import ScheduleSettings
from plasticity.store import files

DESCRIPTION = "Plasticity: sweep, rotation and the weekly job"
_WAIT_SECONDS = 30


class Scheduler(ABC):
    name: ClassVar[str]
    program: ClassVar[str]

    def __init__(self, paths: Paths, schedule: ScheduleSettings) -> None:
        self.paths = paths
        self.schedule = schedule

    def available(self) -> bool:
        return shutil.which(self.program) is not None

    def files(self) -> dict[Path, bytes]:
        return {}

    def install(self) -> None:
        for path, content in self.files().items():
            files.replace(path, content, 0o644)
        self.load()

    def remove(self) -> None:
        if self.available():
            self.unload()
        for path in self.files():
            path.unlink(missing_ok=True)

    def differences(self) -> list[str]:
        changed = [
            f"{path} {'differs from the settings' if path.exists() else 'is missing'}"
            for path, content in self.files().items()
            if files.read_bytes(path) != content
        ]
        if changed or (self.available() and self.is_loaded()):
            return changed
        return [f"{self.name} does not have the job as it was installed"]

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def unload(self) -> None: ...

    @abstractmethod
    def is_loaded(self) -> bool: ...

    def ask(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = [shutil.which(self.program) or self.program, *arguments]
        try:
            return subprocess.run(command, input=stdin, capture_output=True, timeout=_WAIT_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            return subprocess.CompletedProcess(command, 127, b"", str(error).encode())

    def require(self, *arguments: str, stdin: bytes = b"") -> None:
        done = self.ask(*arguments, stdin=stdin)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
            raise PlasticityError(f"`{self.program} {' '.join(arguments)}` failed: {said}")
