"""The owner's search through the lessons. Unlike recall, one shared word is enough."""

from plasticity.domain.lesson import Lesson
from plasticity.runtime.prompts import VECTORS_FILE
from plasticity.runtime.rarity import rarity
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.words import terms
from plasticity.store import vector_index
from plasticity.store.lessons import Lessons
from plasticity.store.store import Store

_RELATED = 0.35


def search_lessons(store: Store, query: str) -> list[Lesson]:
    """The current lessons of every scope, best first, and then newest first."""
    wanted, cosines, scored = set(terms(query)), _cosines(store, query), []
    for lesson in Lessons(store.db).all():
        text = f"{lesson.subject} {lesson.text}"
        score = sum(map(rarity, wanted.intersection(terms(text))))
        score += (query.casefold() in text.casefold()) + cosines.get(lesson.id, 0)
        if score:
            scored.append((score, lesson))
    return [lesson for _, lesson in sorted(scored, key=lambda each: -each[0])]


def _cosines(store: Store, query: str) -> dict[str, float]:
    if vector_index.mode(store) == "off":
        return {}
    from plasticity.runtime import vectors

    with store.lock():
        vector_index.publish_vectors(store)
    index = Snapshot.open(str(store.paths.state / VECTORS_FILE))
    vector = vectors.Embedder(index.get("folder")).embed(query)
    return {name: cosine for cosine, name in vectors.nearest(index, "lessons", vector, _RELATED)}
