"""Compiles the file from which the hook recalls lessons, and searches them for the owner."""

import time

from plasticity.domain.lesson import Lesson
from plasticity.features import Feature
from plasticity.runtime import lessons, snapshot
from plasticity.runtime.prompts import LESSONS_FILE, VECTORS_FILE
from plasticity.runtime.rarity import rarity
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.words import terms
from plasticity.store import Store, files, vector_index
from plasticity.store.lessons import INDEX_STATE

_RELATED = 0.35


def publish_lessons(store: Store) -> None:
    """Cheap if nothing has changed. It is apart from the snapshot, so no approval waits for it."""
    path, state = store.paths.state / LESSONS_FILE, store.db.get(INDEX_STATE)
    if not state or (state == "fresh" and lessons.load(str(path))):
        return
    with store.lock():
        # Marked first, so that a crash or a change meanwhile leaves it to be built again.
        store.db.set(INDEX_STATE, "building")
        facts = [
            (lesson.id, lesson.scope, lesson.subject, lesson.text, _day(lesson.at))
            for lesson in store.lessons.all()
        ]
        files.replace(path, snapshot.pack(lessons.index(facts)))
        vector_index.publish_vectors(store)
        with store.db.transaction():
            if store.db.get(INDEX_STATE) == "building":
                store.db.set(INDEX_STATE, "fresh")


def _day(moment: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def search_lessons(store: Store, query: str) -> list[Lesson]:
    """The current lessons of every scope, best first, and then newest first."""
    wanted, cosines, scored = set(terms(query)), _cosines(store, query), []
    for lesson in store.lessons.all():
        text = f"{lesson.subject} {lesson.text}"
        score = sum(map(rarity, wanted.intersection(terms(text))))
        score += (query.casefold() in text.casefold()) + cosines.get(lesson.id, 0)
        if score:
            scored.append((score, lesson))
    return [lesson for _, lesson in sorted(scored, key=lambda pair: -pair[0])]


def _cosines(store: Store, query: str) -> dict[str, float]:
    if vector_index.mode(store) == "off":
        return {}
    from plasticity.runtime import vectors

    with store.lock():
        vector_index.publish_vectors(store)
    index = Snapshot.open(str(store.paths.state / VECTORS_FILE))
    vector = vectors.Embedder(index.get("folder")).embed(query)
    return {name: cosine for cosine, name in vectors.nearest(index, "lessons", vector, _RELATED)}


FEATURE = Feature(reindex=publish_lessons)
