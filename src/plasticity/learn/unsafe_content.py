"""Checks the text of a proposed skill, command, agent or rule for unsafe content."""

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
    found = unsafe_lines(*_texts(proposal))
    more = f", and {len(found) - _LINES_NAMED} more" if len(found) > _LINES_NAMED else ""
    return "; ".join(map(str, found[:_LINES_NAMED])) + more


def lock(proposal: Proposal) -> str:
    """Why it is kept out of bulk approval."""
    after, before = _texts(proposal)
    harms = map(untrusted.harm, sorted(set(after.splitlines()) - set(before.splitlines())))
    return refusal(proposal) or next(filter(None, harms), "")


def locked_if_unsafe(proposal: Proposal) -> Proposal:
    locked = lock(proposal)
    return replace(proposal, locked=locked, advice="reject") if locked else proposal


def _texts(proposal: Proposal) -> tuple[str, str]:
    """The grown text and what its file holds now. It is the first change; the rest is upkeep."""
    change = proposal.changes[0] if proposal.kind in KINDS and proposal.changes else None
    if isinstance(change, FileChange) and change.after is not None:
        return change.after, (files.read_bytes(Path(change.path)) or b"").decode(errors="replace")
    if isinstance(change, LearningChange) and change.after and change.before is None:
        return change.after, ""
    return "", ""
