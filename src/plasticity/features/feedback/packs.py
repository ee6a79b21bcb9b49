"""Packs: the roles, domains, thresholds and known patterns of one field of work.

Some come with Plasticity, and the owner's own are in `packs/`.
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, to_builtins
from msgspec.structs import asdict, replace

from plasticity.domain import PlasticityError
from plasticity.domain.settings import FeedbackSettings
from plasticity.store import Store
from plasticity.text.likeness import concepts

FORMAT = 1
_NAME_SLACK = 4  # A title may have this many words for each of a phrase's, and this many more.

Role = Literal["plan", "review", "build", "evaluate"]
Threshold = Literal[
    "overrides", "findings", "finding_sessions", "projects", "deployments", "fixes",
    "classifications", "evaluations", "faulted_choices", "confidence",
]  # fmt: skip
DEFAULT = "default"
SIZE_LIMIT = 256 * 1024
_BUILT_IN = Path(__file__).with_name("builtin_packs")
_DEFAULT_PATH = _BUILT_IN / f"{DEFAULT}.toml"


class _Known(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    match: tuple[str, ...] = ()
    """Phrases. It applies to a text that holds all the words of any one."""
    domain: str = ""


class KnownFinding(_Known, frozen=True, kw_only=True):
    type: str
    check: str
    rule: str = ""
    """A ban for the agent that writes the code, in words that make a check."""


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


class Pack(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int
    description: str = ""
    roles: dict[Role, tuple[str, ...]] = {}
    """Agent types or globs. A role's first plain name gets the feedback that names no agent."""
    domains: dict[str, tuple[str, ...]] = {}
    """Each with the phrases that identify it."""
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
        named = [(name.lower(), role) for role, names in self.roles.items() for name in names]
        matching = ((p != name, role) for p, role in named if fnmatchcase(name, p))
        return min(matching, key=lambda found: found[0], default=(True, None))[1]

    def agent_for(self, role: Role) -> str:
        return next(name for name in self.roles[role] if not set(name) & set("*?["))

    def known_finding(self, title: str) -> KnownFinding | None:
        # Among many words, a phrase's may be there by chance.
        least = len(words(title)) / _NAME_SLACK - 1
        for known in self.finding:
            if says(title, (p for p in (known.type, *known.match) if len(words(p)) >= least)):
                return known
        return None

    def domain_of(self, text: str) -> str:
        named = self.domains.items()
        hits = {name: sum(says(text, [p]) for p in (name, *phrases)) for name, phrases in named}
        best = max(hits, key=hits.__getitem__)
        return best if hits[best] else ""


K = TypeVar("K", bound=_Known)


def _over(top: Pack, below: Pack) -> Pack:
    """Two packs as one. Where they differ, `top` wins."""
    merged = asdict(top)
    for name, lower in asdict(below).items():
        if isinstance(lower, tuple):
            merged[name] += lower
        elif name in ("roles", "domains"):
            upper = merged[name]
            merged[name] = {key: upper.get(key, ()) + lower.get(key, ()) for key in upper | lower}
    return replace(Pack(**merged), thresholds=below.thresholds | top.thresholds)


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """`missing-null-check`, `MISSING_NULL_CHECK` and `Missing null checks` have the same words."""
    spaced = re.sub(r"[_-]", " ", text.lower())
    return frozenset(concepts(re.sub(r"\b(?:no|without|lacks?|lacking)\b", "missing", spaced)))


def says(text: str, phrases: Iterable[str]) -> bool:
    return any(words(phrase) and words(phrase) <= words(text) for phrase in phrases)


def first_match(known: Iterable[K], text: str) -> K | None:
    return next((entry for entry in known if says(text, entry.match)), None)


def available(store: Store, needed: Iterable[str] = (), advice: str = "") -> dict[str, Path]:
    """By name. The owner's pack replaces a built-in one of its name, other than the default."""
    own = (store.paths.home / "packs").glob("[!.]*.[tT][oO][mM][lL]")
    found = {path.stem.lower(): path for path in (*_BUILT_IN.glob("*.toml"), *own)}
    paths = dict(sorted({**found, DEFAULT: _DEFAULT_PATH}.items()))
    if unknown := [name for name in needed if name.lower() not in paths]:
        known = ", ".join(paths)
        raise PlasticityError(f"There is no pack {unknown[0]!r}; there are {known}.{advice}")
    return paths


def choose(store: Store, use: Sequence[str], drop: Sequence[str]) -> list[dict[str, Any]]:
    """Start and stop using packs, and describe every pack."""
    found = [(name, path, read(path)) for name, path in available(store, use).items()]
    wanted = dict.fromkeys(name.lower() for name in (*use, *store.config[FeedbackSettings].packs))
    names = [name for name in wanted if name not in map(str.lower, drop)]
    if use or drop:
        store.config.set("feedback", "packs", names)
    return [
        {"name": name, "in_use": name in (DEFAULT, *names), "path": path} | to_builtins(pack)
        for name, path, pack in found
    ]


def in_use(store: Store) -> Pack:
    names = [name.strip().lower() for name in store.config[FeedbackSettings].packs]
    paths = available(store, names, f" Mend `packs` under [feedback] in {store.paths.config}.")
    return reduce(_over, [*(read(paths[name]) for name in names if name != DEFAULT), default()])


@lru_cache(maxsize=1)
def default() -> Pack:
    return read(_DEFAULT_PATH)


def read(path: Path) -> Pack:
    if path.stat().st_size > SIZE_LIMIT:
        raise PlasticityError(f"{path} is larger than the limit of 256 KiB.")
    try:
        tables = _lowered(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        if not isinstance(tables, dict) or str(tables.setdefault("format", FORMAT)) != str(FORMAT):
            raise PlasticityError(f"{path} is not in format {FORMAT}. Upgrade Plasticity.")
        return msgspec.convert(tables, Pack, strict=False)
    except UnicodeDecodeError:
        raise PlasticityError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise PlasticityError(f"{path} is not a valid pack: {error}".replace("$.", "")) from None


def _lowered(value: object) -> object:
    if isinstance(value, dict):
        return {key.lower(): _lowered(item) for key, item in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value
