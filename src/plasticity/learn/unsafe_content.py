"""Checks the text of a proposed skill, command, agent or rule for unsafe content."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain.proposal import FileChange, LearningChange, Proposal
from plasticity.safety import untrusted
from plasticity.safety.grown import unsafe_lines
from plasticity.store import files

KINDS = ("grow", "tune")
_LINES_NAMED = 3


def refusal(proposal: Proposal) -> str:
    """Why the text that it would write is refused, naming the lines; nothing if it is not."""
    found = [line for after, before in _texts(proposal) for line in unsafe_lines(after, before)]
    more = f", and {len(found) - _LINES_NAMED} more" if len(found) > _LINES_NAMED else ""
    return "; ".join(map(str, found[:_LINES_NAMED])) + more


def lock(proposal: Proposal) -> str:
    """Why it is kept out of bulk approval."""
    harms = (
        untrusted.harm(line)
        for after, before in _texts(proposal)
        for line in sorted(set(after.splitlines()) - set(before.splitlines()))
    )
    return refusal(proposal) or next(filter(None, harms), "")


def locked_if_unsafe(proposal: Proposal) -> Proposal:
    locked = lock(proposal)
    return replace(proposal, locked=locked, advice="reject") if locked else proposal


def _texts(proposal: Proposal) -> Iterator[tuple[str, str]]:
    """The grown text and what its file holds now. It is the first change; the rest is upkeep."""
    change = proposal.changes[0] if proposal.kind in KINDS and proposal.changes else None
    if isinstance(change, FileChange) and change.after is not None:
        yield change.after, (files.read_bytes(Path(change.path)) or b"").decode(errors="replace")
    elif isinstance(change, LearningChange) and change.after and change.before is None:
        yield change.after, ""
