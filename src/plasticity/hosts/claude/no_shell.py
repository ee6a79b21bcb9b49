"""Hooks for Windows without Git Bash, where a command would be given to PowerShell.

A hook with `args` is started with no shell at all, so these name this machine's interpreter.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from plasticity.domain.paths import DIRECT_LAUNCHER, Paths
from plasticity.hosts.settings_file import Hooks

ADVICE = "On Windows this needs Git Bash. Install Git for Windows, and run this again."


def applies() -> bool:
    return sys.platform == "win32" and not has_git_bash()


def has_git_bash() -> bool:
    """Not by `bash` on PATH, which may be the one that starts WSL."""
    if named := os.environ.get("CLAUDE_CODE_GIT_BASH_PATH"):
        return os.path.isfile(named)
    git = shutil.which("git")
    return bool(git and (Path(git).parent.parent / "bin/bash.exe").is_file())


def direct(hooks: Hooks, paths: Paths) -> Hooks:
    def started_directly(handler: dict[str, Any]) -> dict[str, Any]:
        script = (paths.user / DIRECT_LAUNCHER).as_posix()
        arguments = ["-I", "-S", script, *["async"] * handler.get("async", False)]
        return {**handler, "command": sys.executable, "args": arguments}

    return {
        event: [{**group, "hooks": [*map(started_directly, group["hooks"])]} for group in groups]
        for event, groups in hooks.items()
    }
