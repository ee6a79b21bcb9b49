"""A proposal's changes to files that exist or are not learnings, as a unified diff."""

import difflib
from pathlib import Path

from plasticity.domain.ids import sha256
from plasticity.domain.proposal import Change, FileChange, LearningChange, Move, Proposal, Swap
from plasticity.store import files
from plasticity.store.journal import Entry
from plasticity.store.store import Store


def diff(store: Store, proposal: Proposal) -> str:
    """Empty for one new learning, whose text and trigger say it all."""
    if proposal.kind == "add" and len(proposal.changes) == 1 and proposal.learning:
        return ""
    retired = {c.before for c in proposal.changes if isinstance(c, LearningChange) and not c.after}
    parts = (
        f"keep a copy in {change.path}"
        if isinstance(change, FileChange) and change.after and sha256(change.after) in retired
        else _diff(store, change, context=0 if proposal.kind == "grow" else 3)
        for change in proposal.changes
    )
    return "\n".join(filter(None, parts))


def reversal(entry: Entry) -> str:
    """What undoing a journal entry would change."""
    parts = []
    for step in (step.reversed() for step in entry.steps):
        if step.move_to:
            parts.append(_moving(step.path, step.move_to))
        elif step.copies:
            parts.append(f"replace {step.path}\n   with {step.copies[1]}")
        elif step.learning:
            old, new = (
                approved.source if approved else None
                for approved in (step.approved_before, step.approved_after)
            )
            parts.append(unified(f"{step.learning}.md", old, new))
        else:
            parts.append(unified(step.path, _text(step.before), _text(step.after)))
    return "\n".join(parts)


def unified(name: str, before: str | None, after: str | None, context: int = 3) -> str:
    old, new = ((text or "").splitlines() for text in (before, after))
    old_name, new_name = ("(none)" if text is None else name for text in (before, after))
    return "\n".join(difflib.unified_diff(old, new, old_name, new_name, n=context, lineterm=""))


def _diff(store: Store, change: Change, context: int) -> str:
    if isinstance(change, Move):
        return _moving(change.path, change.to)
    if isinstance(change, Swap):  # Its text may hold secrets.
        return f"replace {change.path}\n   with {change.new}"
    if isinstance(change, FileChange):
        return unified(change.path, _text(files.read_bytes(Path(change.path))), change.after)
    # Against the approved text, as the file may already hold the edit.
    current = store.learnings.find(change.id)
    return unified(f"{change.id}.md", current.source if current else None, change.after, context)


def _moving(path: str, to: str) -> str:
    return f"move {path}\n  to {to}"


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")
