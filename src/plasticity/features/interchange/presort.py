"""Sorts what arrives before the owner sees it, each item with a reason."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from plasticity.domain import confidence
from plasticity.domain.learning import Learning
from plasticity.features.interchange.convert import Arrival
from plasticity.learn.covered import Covered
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


class Sorted(NamedTuple):
    verdict: Verdict
    reason: str
    disputed: bool = False


def presort(
    store: Store, arrivals: Sequence[Arrival], waiting: Sequence[Learning], local: bool
) -> list[Sorted]:
    """`waiting` are earlier imports that were kept. `local` items were learned on this machine."""
    covered, kept = Covered(store), Neighbours[Learning]()
    for learning in waiting:
        kept.add(Meaning(learning.text), learning)
    found: dict[int, Sorted] = {}
    # The best comes first, so that it is the one that its duplicates give way to.
    for number, each in sorted(enumerate(arrivals), key=lambda pair: _rank(pair[1])):
        meaning = Meaning(each.learning.text)
        found[number] = (
            _encoded(each, covered)
            or _merge(each.learning, meaning, kept)
            or _stale(each, store.now(), local)
            or _weak(each, meaning)
            or _keep(each, meaning, kept)
        )
        if found[number].verdict in KEPT:
            kept.add(meaning, each.learning)
    return [found[number] for number in range(len(arrivals))]


def _rank(each: Arrival) -> tuple[bool, bool, float, str]:
    return each.unreviewed, each.learning.scope != GLOBAL, -each.confidence, each.learning.id


def _encoded(each: Arrival, covered: Covered) -> Sorted | None:
    source = covered.by(each.learning)
    if isinstance(source, Path):
        # Words in a file cannot stop a call, and a file does not cover its own bullets.
        if each.learning.action != "remind" or source.resolve() == each.file.resolve():
            return None
        return Sorted("ENCODED", f"{source.parent.name}/{source.name} already says this.")
    if source is None or each.learning.action not in ("remind", source.action):
        return None
    return Sorted("ENCODED", f"The learning {source.id} already says this.")


def _merge(learning: Learning, meaning: Meaning, kept: Neighbours[Learning]) -> Sorted | None:
    for other, rival in kept.near(meaning):
        reaches = rival.scope in (GLOBAL, learning.scope) and rival.action == learning.action
        same_calls = not learning.when.on_tools or learning.when == rival.when
        # Two rules under one long trigger share most of their words, but each has its own too.
        contained = max(meaning.within(other), other.within(meaning)) >= _CONTAINED
        same = contained and meaning.overlap(other) >= _SAME and not meaning.opposes(other)
        if reaches and same_calls and same:
            return Sorted("MERGE", f"It says the same as {rival.id}, which is kept.")
    return None


def _stale(each: Arrival, now: int, local: bool) -> Sorted | None:
    folder = each.project.folder
    if local and folder and not os.path.isdir(folder):
        return Sorted("STALE", f"The folder of the project {each.project.name} is gone.")
    named = _FILE.findall(each.learning.text) if folder and os.path.isdir(folder) else []
    # Only where the top folder exists is a path sure to be meant from the project's root.
    named = [name for name in named if os.path.isdir(Path(folder, name.partition("/")[0]))]
    if named and not any(os.path.exists(Path(folder, name)) for name in named):
        return Sorted("STALE", f"It is about {named[0]}, which is not in the project.")
    idle = (now - each.last_seen) // DAY if each.last_seen else 0
    worn = confidence.aged(each.confidence, idle) < confidence.MODERATE
    if each.learning.level != "permanent" and idle > (_IDLE_DAYS if worn else _ABANDONED_DAYS):
        return Sorted("STALE", f"It was last seen {idle:,} days ago.")
    return None


def _weak(each: Arrival, meaning: Meaning) -> Sorted | None:
    if each.confidence < confidence.MODERATE:
        return Sorted("WEAK", "There is little evidence for it.")
    if each.unreviewed:
        return Sorted("WEAK", "It is a draft that nobody has reviewed.")
    if len(meaning.terms) < 2 and each.learning.text.isascii():
        return Sorted("WEAK", "It says too little to act on.")
    return None


def _keep(each: Arrival, meaning: Meaning, kept: Neighbours[Learning]) -> Sorted:
    scope = each.learning.scope
    verdict: Verdict = "KEEP" if scope == GLOBAL else "KEEP-PROJECT"
    for other, rival in kept.near(meaning):
        if rival.scope in (GLOBAL, scope) and meaning.contradicts(other):
            return Sorted(verdict, f"It may contradict {rival.id}; keep one.", disputed=True)
    where = "that you have" if scope == GLOBAL else f"in the project {each.project.name}"
    return Sorted(verdict, f"Nothing {where} says this yet.")
