"""Compiles the file from which the hook recalls lessons."""

import time

from plasticity.runtime import lessons, snapshot
from plasticity.runtime.prompts import LESSONS_FILE
from plasticity.store import files, vector_index
from plasticity.store.lessons import INDEX_STATE, Lessons
from plasticity.store.store import Store


def publish_lessons(store: Store) -> None:
    """Cheap if nothing has changed. It is apart from the snapshot, so no approval waits for it."""
    path, state = store.paths.state / LESSONS_FILE, store.db.get(INDEX_STATE)
    if not state or (state == "fresh" and lessons.load(str(path))):
        return
    with store.lock():
        # Marked first, so that a crash or a change meanwhile leaves it to be built again.
        store.db.set(INDEX_STATE, "building")
        facts = [
            (each.id, each.scope, each.subject, each.text, _day(each.at))
            for each in Lessons(store.db).all()
        ]
        files.replace(path, snapshot.pack(lessons.index(facts)))
        vector_index.publish_vectors(store)
        with store.db.transaction():
            if store.db.get(INDEX_STATE) == "building":
                store.db.set(INDEX_STATE, "fresh")


def _day(moment: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))
