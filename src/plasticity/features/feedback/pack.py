"""A pack: the roles, domains, thresholds and known patterns of one field of work."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from plasticity.text.likeness import concepts

FORMAT = 1

Role = Literal["plan", "review", "build", "evaluate"]
Threshold = Literal[
    "overrides", "findings", "finding_sessions", "projects", "deployments", "fixes",
    "classifications", "evaluations", "faulted_choices", "confidence",
]  # fmt: skip


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class _Known(_Table, frozen=True):
    match: tuple[str, ...] = ()
    """Phrases. It applies to a text that holds all the words of any one."""
    domain: str = ""


class KnownFinding(_Known, frozen=True, kw_only=True):
    type: str
    check: str


class KnownOverride(_Known, frozen=True, kw_only=True):
    """`match` is tried on what was recommended and what was chosen."""

    advice: str


class KnownChoice(_Known, frozen=True, kw_only=True):
    """`match` names the figure behind a choice, and `domain` the findings that fault it."""

    advice: str
    threshold: float


class KnownFailure(_Known, frozen=True, kw_only=True):
    """`match` is tried on the cause of a failed deployment."""

    type: str
    advice: str


class Pack(_Table, frozen=True):
    format: int
    description: str = ""
    roles: dict[Role, tuple[str, ...]] = {}
    """Agent types or globs. A role's first plain name gets the feedback that names no agent."""
    domains: dict[str, tuple[str, ...]] = {}
    """Each with the phrases that tell it."""
    global_domains: tuple[str, ...] = ()
    """Domains in which a finding from several projects holds for all."""
    thresholds: dict[Threshold, Annotated[float, Meta(gt=0)]] = {}
    finding: tuple[KnownFinding, ...] = ()
    override: tuple[KnownOverride, ...] = ()
    choice: tuple[KnownChoice, ...] = ()
    deployment: tuple[KnownFailure, ...] = ()

    def role_of(self, agent: str) -> Role | None:
        """An agent that is named outright is not caught by another role's glob."""
        name = agent.lower()
        named = [(each.lower(), role) for role, names in self.roles.items() for each in names]
        matching = ((each != name, role) for each, role in named if fnmatchcase(name, each))
        return min(matching, key=lambda found: found[0], default=(True, None))[1]

    def agent_for(self, role: Role) -> str:
        return next(name for name in self.roles[role] if not set(name) & set("*?["))

    def domain_of(self, text: str) -> str:
        hits = {
            name: sum(says(text, [p]) for p in (name, *ps)) for name, ps in self.domains.items()
        }
        best = max(hits, key=hits.__getitem__)
        return best if hits[best] else ""


K = TypeVar("K", bound=_Known)


def stacked(packs: Sequence[Pack]) -> Pack:
    """One pack in which an earlier one wins."""
    roles = dict.fromkeys(role for pack in packs for role in pack.roles)
    domains = dict.fromkeys(name for pack in packs for name in pack.domains)
    return Pack(
        format=FORMAT,
        roles={r: tuple(n for pack in packs for n in pack.roles.get(r, ())) for r in roles},
        domains={d: tuple(w for pack in packs for w in pack.domains.get(d, ())) for d in domains},
        global_domains=tuple(name for pack in packs for name in pack.global_domains),
        thresholds={k: v for pack in reversed(packs) for k, v in pack.thresholds.items()},
        finding=tuple(each for pack in packs for each in pack.finding),
        override=tuple(each for pack in packs for each in pack.override),
        choice=tuple(each for pack in packs for each in pack.choice),
        deployment=tuple(each for pack in packs for each in pack.deployment),
    )


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """`missing-null-check`, `MISSING_NULL_CHECK` and `Missing null checks` have the same words."""
    spaced = re.sub(
        r"\b(?:no|without|lacks?|lacking)\b", "missing", re.sub(r"[_-]", " ", text.lower())
    )
    return frozenset(concepts(spaced))


def says(text: str, phrases: Iterable[str]) -> bool:
    return any(words(phrase) and words(phrase) <= words(text) for phrase in phrases)


def first_match(known: Iterable[K], text: str) -> K | None:
    return next((each for each in known if says(text, each.match)), None)
