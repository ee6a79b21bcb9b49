"""A proposal that one of Dream's modules makes."""

from collections.abc import Sequence
from typing import Any

from plasticity.domain import sha256
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Kind, Proposal, ProposalData

SOURCE = "dream"
# Each module's theme, its weight in the health score, and the fault that it counts.
MODULES = {
    "contradictions": ("Learnings that contradict each other", 25, "contradicted"),
    "duplicates": ("Learnings that say the same thing", 20, "repeated"),
    "staleness": ("Learnings that have gone stale", 20, "stale"),
    "triggers": ("Triggers that do not work", 15, "with a faulty trigger"),
}


class HygieneData(ProposalData, frozen=True):
    module: str = ""
    """The module of Dream that found it."""
    wording: str | None = None
    """The model's text for a merge, kept so that it is paid for once."""


def key_for(module: str, about: Sequence[Approved]) -> str:
    """A decision holds until one of the learnings is approved anew."""
    versions = sorted((a.learning.id, a.source, a.approved_at) for a in about)
    return f"{SOURCE}:{module}:{sha256(repr(versions))[:12]}"


def finding(
    module: str, kind: Kind, verb: str, about: Sequence[Approved], **fields: Any
) -> Proposal:
    return Proposal(
        id=f"{verb}-{about[0].learning.id[:88].rstrip('. ')}",
        key=key_for(module, about),
        kind=kind,
        source=SOURCE,
        learnings=tuple(approved.learning.id for approved in about),
        theme=MODULES[module][0],
        data=HygieneData(module, fields.pop("wording", None)).stored(),
        **fields,
    )
