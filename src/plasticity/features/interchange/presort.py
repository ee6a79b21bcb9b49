"""Gives each imported item a verdict and a reason before the owner sees it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from plasticity.domain import confidence
from plasticity.domain.learning import Learning
from plasticity.features.interchange.convert import ImportItem
from plasticity.learn.existing import ExistingRules
from plasticity.runtime.rules import GLOBAL
from plasticity.store.store import DAY, Store
from plasticity.text.likeness import Meaning, Neighbours

Verdict = Literal["KEEP", "KEEP-PROJECT", "ENCODED", "MERGE", "STALE", "WEAK"]
KEPT = ("KEEP", "KEEP-PROJECT")

_SAME = 0.6
_CONTAINED = 0.9
_IDLE_DAYS = 180
_ABANDONED_DAYS = 365
_FILE = re.compile(r"(?<![\w./@~*-])(?:[\w-][\w.-]*/)+[\w-][\w.-]*\.\w{1,5}\b(?![/*])")


class Assessment(NamedTuple):
    verdict: Verdict
    reason: str
    disputed: bool = False


def presort(
    store: Store, items: Sequence[ImportItem], waiting: Sequence[Learning], local: bool
) -> list[Assessment]:
    """`waiting` are earlier imports that were kept. `local` items were learned on this machine."""
    covered, kept = ExistingRules(store), Neighbours[Learning]()
    for learning in waiting:
        kept.add(Meaning(learning.text), learning)
    found: dict[int, Assessment] = {}
    # The best comes first, so that it is the one that its duplicates give way to.
    for number, item in sorted(enumerate(items), key=lambda pair: _rank(pair[1])):
        meaning = Meaning(item.learning.text)
        found[number] = (
            _encoded(item, covered)
            or _merge(item.learning, meaning, kept)
            or _stale(item, store.now(), local)
            or _weak(item, meaning)
            or _keep(item, meaning, kept)
        )
        if found[number].verdict in KEPT:
            kept.add(meaning, item.learning)
    return [found[number] for number in range(len(items))]


def _rank(item: ImportItem) -> tuple[bool, bool, float, str]:
    return item.unreviewed, item.learning.scope != GLOBAL, -item.confidence, item.learning.id


def _encoded(item: ImportItem, covered: ExistingRules) -> Assessment | None:
    source = covered.find(item.learning)
    if isinstance(source, Path):
        # Words in a file cannot stop a call, and a file does not cover its own bullets.
        if item.learning.action != "remind" or source.resolve() == item.file.resolve():
            return None
        return Assessment("ENCODED", f"{source.parent.name}/{source.name} already says this.")
    if source is None or item.learning.action not in ("remind", source.action):
        return None
    return Assessment("ENCODED", f"The learning {source.id} already says this.")


def _merge(learning: Learning, meaning: Meaning, kept: Neighbours[Learning]) -> Assessment | None:
    for other, kept_one in kept.near(meaning):
        reaches = kept_one.scope in (GLOBAL, learning.scope) and kept_one.action == learning.action
        same_calls = not learning.when.on_tools or learning.when == kept_one.when
        # Two rules under one long trigger share most of their words, but each has its own too.
        contained = max(meaning.within(other), other.within(meaning)) >= _CONTAINED
        same = contained and meaning.overlap(other) >= _SAME and not meaning.opposes(other)
        if reaches and same_calls and same:
            return Assessment("MERGE", f"It says the same as {kept_one.id}, which is kept.")
    return None


def _stale(item: ImportItem, now: int, local: bool) -> Assessment | None:
    folder = item.project.folder
    if local and folder and not os.path.isdir(folder):
        return Assessment("STALE", f"The folder of the project {item.project.name} is gone.")
    named = _FILE.findall(item.learning.text) if folder and os.path.isdir(folder) else []
    # Only where the top folder exists is a path sure to be meant from the project's root.
    named = [name for name in named if os.path.isdir(Path(folder, name.partition("/")[0]))]
    if named and not any(os.path.exists(Path(folder, name)) for name in named):
        return Assessment("STALE", f"It is about {named[0]}, which is not in the project.")
    idle = (now - item.last_seen) // DAY if item.last_seen else 0
    worn = confidence.aged(item.confidence, idle) < confidence.MODERATE
    if item.learning.level != "permanent" and idle > (_IDLE_DAYS if worn else _ABANDONED_DAYS):
        return Assessment("STALE", f"It was last seen {idle:,} days ago.")
    return None


def _weak(item: ImportItem, meaning: Meaning) -> Assessment | None:
    if item.confidence < confidence.MODERATE:
        return Assessment("WEAK", "There is little evidence for it.")
    if item.unreviewed:
        return Assessment("WEAK", "It is a draft that nobody has reviewed.")
    if len(meaning.terms) < 2 and item.learning.text.isascii():
        return Assessment("WEAK", "It says too little to act on.")
    return None


def _keep(item: ImportItem, meaning: Meaning, kept: Neighbours[Learning]) -> Assessment:
    scope = item.learning.scope
    verdict: Verdict = "KEEP" if scope == GLOBAL else "KEEP-PROJECT"
    for other, kept_one in kept.near(meaning):
        if kept_one.scope in (GLOBAL, scope) and meaning.contradicts(other):
            return Assessment(verdict, f"It may contradict {kept_one.id}; keep one.", disputed=True)
    where = "that you have" if scope == GLOBAL else f"in the project {item.project.name}"
    return Assessment(verdict, f"Nothing {where} says this yet.")
