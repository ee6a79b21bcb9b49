"""The doctor's findings."""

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
    words: tuple[str, ...] = ()
    """The program and its arguments, if it is started without a shell."""
