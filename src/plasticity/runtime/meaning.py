"""Fills the room that words have left in a selection, by meaning. It needs the `semantic` extra.

What words selected always stays. So the async hook can work out what the synchronous one gives,
and the two share the cap and never repeat each other, without talking.
"""

from plasticity.runtime import lessons, vectors
from plasticity.runtime.prompts import VECTORS_FILE, Selection
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.snapshot import Snapshot

# Cosines, for all-MiniLM-L6-v2.
_THRESHOLD = 0.35
_WHEN_ASKING = 0.43  # A request for an explanation sets no work going.
_FOR_FACTS = 0.45  # There are more facts, and nobody has approved them.
_NEAR_BEST = 0.03


def extend(selection: Selection, embedder: vectors.Embedder | None = None) -> None:
    if selection.room and selection.query.terms:
        index = Snapshot.open(f"{selection.state}/{VECTORS_FILE}")
        vector = (embedder or vectors.Embedder(index.get("folder"))).embed(selection.prompt)
        floor = _WHEN_ASKING if selection.query.asks else _THRESHOLD
        _add_rules(selection, vectors.nearest(index, "learnings", vector, floor))
        _add_facts(selection, vectors.nearest(index, "lessons", vector, _FOR_FACTS))


def _add_rules(selection: Selection, nearest: list[tuple[float, str]]) -> None:
    snapshot, best = selection.snapshot, 0.0
    taken = {rule["id"] for _, rule in selection.rules}
    for cosine, name in nearest:
        if cosine < best - _NEAR_BEST or not selection.room:
            break
        # A vector only names a learning. The snapshot says whether it is still approved.
        rule = snapshot.get(f"rule:{snapshot.get(f'id:{name}')}")
        if rule and "keywords" in rule["when"] and selection.wanted(rule):
            best = best or cosine
            if name not in taken:
                selection.rules.append((cosine, rule))


def _add_facts(selection: Selection, nearest: list[tuple[float, str]]) -> None:
    memory, taken = selection.memory, {fact[lessons.ID] for _, fact in selection.facts}
    for cosine, name in nearest:
        if not memory or not selection.room_for_facts:
            break
        fact = name not in taken and memory.get(f"fact:{memory.get(f'id:{name}')}")
        if fact and fact[lessons.SCOPE] in (GLOBAL, selection.audience.project):
            selection.facts.append((cosine, fact))
