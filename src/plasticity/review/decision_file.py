"""The file of decisions that the offline page exports. It is untrusted, and can only stage."""

import json
from dataclasses import dataclass, field
from typing import Any

import msgspec

from plasticity.domain import PlasticityError
from plasticity.domain.proposal import Decision, Proposal
from plasticity.review import decisions
from plasticity.review.queue import refresh
from plasticity.store import Store

FORMAT = 1
SIZE_LIMIT = 8 * 1024 * 1024


class _Exported(Decision, frozen=True):
    source: str | None = None
    """The whole file, if the owner edited it."""


@dataclass
class Staging:
    staged: list[Decision] = field(default_factory=list)
    stale: list[tuple[str, str]] = field(default_factory=list)
    invalid: list[tuple[str, str]] = field(default_factory=list)
    """Each proposal's id, with the reason."""
    edits: dict[str, Proposal] = field(default_factory=dict)
    """By id, each proposal as the file rewords it."""


class _Stale(PlasticityError):
    pass


def check_file(store: Store, content: bytes) -> Staging:
    """What `stage_file` would stage. One bad decision does not stop the others."""
    records, staging = _records(content), Staging()
    refresh(store)
    for exported in _read(records, staging):
        try:
            staging.staged.append(_checked(store, exported, staging.edits))
        except _Stale as error:
            staging.stale.append((exported.proposal, str(error)))
        except PlasticityError as error:
            staging.invalid.append((exported.proposal, str(error)))
    return staging


def stage_file(store: Store, content: bytes) -> Staging:
    """Save the file's edits and decisions in the queue."""
    with store.lock():
        staging = check_file(store, content)
        with store.db.transaction():
            for proposal in staging.edits.values():
                store.proposals.put(proposal)
            for decision in staging.staged:
                store.proposals.stage(decision)
    return staging


def already_staged(store: Store) -> Staging:
    """What the page or an agent has staged, checked in the same way."""
    staged = store.proposals.staged()
    with store.lock():
        staging = check_file(store, msgspec.json.encode({"decisions": staged}))
        for name, _ in staging.stale:  # So that each is reported once.
            if proposal := store.proposals.find(name):
                store.proposals.unstage(proposal.key)
    return staging


def _records(content: bytes) -> list[Any]:
    again = "Export the decisions again from the page that `plasticity digest --html` wrote."
    if len(content) > SIZE_LIMIT:
        raise PlasticityError(f"The file is larger than the limit of 8 MiB. {again}")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise PlasticityError(f"The file is not JSON: {error}. {again}") from None
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        raise PlasticityError(
            f"The file's `format` is {document['format']!r:.40}, and this version reads {FORMAT}. "
            "Upgrade Plasticity, or export the decisions again."
        )
    records = document.get("decisions") if isinstance(document, dict) else None
    if not isinstance(records, list):
        raise PlasticityError(f"The file holds no list of `decisions`. {again}")
    return records


def _read(records: list[Any], staging: Staging) -> list[_Exported]:
    by_proposal: dict[str, set[_Exported]] = {}
    for position, record in enumerate(records, 1):
        fields = dict(record) if isinstance(record, dict) else {}
        for key in fields.keys() & {"verdict", "hash"}:
            fields[key] = str(fields[key]).strip().lower()
        try:
            # Through JSON again, which refuses half a surrogate pair before it can be stored.
            exported = msgspec.json.decode(json.dumps(fields), type=_Exported)
        except msgspec.DecodeError as error:
            name = fields.get("proposal")
            name = name[:100] if isinstance(name, str) else f"decision {position}"
            staging.invalid.append((name, f"{error}.".replace("$.", "")))
            continue
        by_proposal.setdefault(exported.proposal.casefold(), set()).add(exported)
    agreed = []
    for first, *others in by_proposal.values():
        if others:
            staging.invalid.append((first.proposal, "The file decides it in more than one way."))
        else:
            agreed.append(first)
    return agreed


def _checked(store: Store, exported: _Exported, edits: dict[str, Proposal]) -> Decision:
    proposal, choice = store.proposals.find(exported.proposal), exported.choice
    if proposal is None:
        raise _Stale("It is not in the queue: it has been decided or withdrawn since.")
    if _has_edit(store, proposal, exported):
        choice = ""
    elif not proposal.has_hash(exported.hash):
        raise _Stale(f"It changed after it was shown. See it: plasticity review {proposal.id}")
    elif exported.source is not None and exported.verdict != "reject":
        proposal, choice = decisions.edited(store, proposal, exported.source, choice), ""
        edits[proposal.id] = proposal
    decisions.chosen(proposal, choice)
    return decisions.decision(proposal, exported.verdict, choice)


def _has_edit(store: Store, proposal: Proposal, exported: _Exported) -> bool:
    """Whether an earlier reading of this file has saved its edit, which changed the hash."""
    if not proposal.edited or exported.source is None:
        return False
    return decisions.edited(store, proposal, exported.source).changes == proposal.changes
