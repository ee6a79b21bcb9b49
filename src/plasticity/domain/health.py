"""The doctor's findings, and what it is told about the installation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec

Status = Literal["pass", "warn", "fail", "skip"]

FIX = "plasticity doctor --fix"


class Check(msgspec.Struct, frozen=True):
    id: str
    status: Status
    message: str
    fix: str = ""
    """The command that puts it right, or else what to edit."""


class Handler(NamedTuple):
    """One hook in one of Claude Code's settings files."""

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

    settings: Callable[[], dict[str, dict[str, Any]]]
    """The settings that Claude Code reads here, by file, weakest first."""
    handlers: Callable[[], list[Handler]]
    """The hooks of those files, and of enabled plugins."""
    interpreter: Callable[[], str]
    """The one that the installed launcher names. Empty if there is no launcher."""
    hook_differences: Callable[[], list[str]]
    launcher_differences: Callable[[], list[str]]
    command_differences: Callable[[], list[str]]
    schedule_differences: Callable[[], list[str]]
