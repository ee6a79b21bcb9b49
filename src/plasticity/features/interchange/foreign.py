"""What is read from a file that someone brings, and other tools' regexes as RE2 patterns."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from plasticity.domain.learning import Enforcement, Learning, Record, Trigger
from plasticity.safety.redact import redact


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
    words: str = ""
    heading: str = ""
    """The two parts of an instruction file's directive, which the compiler reads apart."""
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


_SYNTAX = re.compile(r"\S\|\S|\\[\W\dbdswBDSW]|\.[*+?]|\(\?|^\^|\$$|\[[^\]]*\][*+?]")
_OPENER = re.compile(
    r"(?i)(?:when|whenever|before|after|if|while|during|on|in|for|upon|at|any|every|each) "
)
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\.|\[\^\]")
_CLASS_OR_GROUP_START = re.compile(r"\\[A-Za-z]|\[[^\]]*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|[a-z]*[:)])")


def opens_prose(trigger: str) -> bool:
    return bool(_OPENER.match(trigger))


def looks_like_regex(trigger: str) -> bool:
    """For a key that holds a regex in one tool and prose in another."""
    if not _SYNTAX.search(trigger):
        return False
    longest = max(len(part.split()) for part in trigger.split("|"))
    return longest <= (2 if opens_prose(trigger) else 5)


def translate(regex: str) -> str:
    """Ignoring case, as all of these tools do."""
    if literal := re.fullmatch(r"/(.+)/[gimsu]+", regex):
        regex = literal[1]
    for_re2 = {"[^]": r"[\s\S]", r"\Z": r"\z"}
    regex = _ESCAPE.sub(lambda m: rf"\x{{{m[1]}}}" if m[1] else for_re2.get(m[0], m[0]), regex)
    return "(?i)" + regex.removeprefix("(?i)")


def holds_secret(regex: str) -> bool:
    """Run by run, because `password=.*` looks for secrets and is not one."""
    return any(redact(literal) != literal for literal in literals(regex))


def literals(regex: str) -> list[str]:
    """The runs of plain text in a regex."""
    pieces = re.split(r"\.[*+?]|(?<!\\)[|()*+?^$]|\0", _CLASS_OR_GROUP_START.sub("\0", regex))
    return [piece.replace("\\", "") for piece in pieces if piece]
