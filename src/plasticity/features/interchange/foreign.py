"""What is read from a file that someone brings, before any of it is trusted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from plasticity.domain.learning import Enforcement, Learning, Record, Trigger


@dataclass(frozen=True, kw_only=True)
class Foreign:
    """One record of another tool."""

    format: str
    directive: str
    name: str = ""
    """Its id there, if it had one."""
    condition: str = ""
    """A trigger in prose."""
    when: Trigger = field(default_factory=Trigger)
    """A trigger that a machine can match."""
    hints: str = ""
    """Tags or a heading, which may supply keywords."""
    action: Enforcement = "remind"
    passive: bool = False
    confidence: float | None = None
    domain: str = ""
    scope: str = ""
    project_id: str = ""
    project_name: str = ""
    project_folder: str = ""
    repository: str = ""
    """The address of the repository whose conventions it describes."""
    source_agent: str = ""
    feedback_target: str = ""
    unreviewed: bool = False
    """The other tool held it as a draft."""
    last_seen: int = 0
    evidence: tuple[str, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


class ExportedLearning(Record, frozen=True):
    id: str
    file: str
    """The learning's file, as it was approved."""
    confidence: Annotated[float, Meta(ge=0, le=1)]
    sessions: Annotated[int, Meta(ge=0, le=2**32)] = 0
    evidence_at: Annotated[int, Meta(ge=0, le=2**32)] = 0
    project_name: str = ""


class Native(NamedTuple):
    """One of our own learnings, from an export or a shared file."""

    learning: Learning
    exported: ExportedLearning


class Unusable(NamedTuple):
    """A record that cannot become a proposal."""

    name: str
    reason: str
    refused: bool = False
    """It is broken or hostile, and not merely switched off or empty."""


Entry = Foreign | Native | Unusable


class Skipped(NamedTuple):
    file: Path
    reason: str
    refused: bool = False
    repeat: bool = False
    """It was imported before, or is already in force."""
