"""The doctor's findings, and what it is told about the installation."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

Status = Literal["pass", "warn", "fail", "skip"]

FIX = "plasticity doctor --fix"


class Diagnosis(NamedTuple):
    """What one check found."""

    status: Status
    message: str
    fix: str = ""


class Check(msgspec.Struct, frozen=True):
    id: str
    status: Status
    message: str
    fix: str = ""
    """The command that puts it right, or else what to edit."""


class Handler(NamedTuple):
    """One hook in one of a host's settings files."""

    file: str
    event: str
    matcher: str
    command: str
    timeout: float
    ours: bool
    is_async: bool


@dataclass(frozen=True)
class Installation:
    """Ways to look at what is installed. Each may raise, and then fails only its own checks."""

    project: Path | None
    """The project whose own settings count too."""
    handlers: Callable[[], list[Handler]]
    """The hooks of the settings files, and of enabled plugins."""
    interpreter: Callable[[], str]
    """The one that the installed launcher names. Empty if there is no launcher."""
    hook_differences: Callable[[], list[str]]
    launcher_differences: Callable[[], list[str]]
    command_differences: Callable[[], list[str]]
    schedule_differences: Callable[[], list[str]]
