"""Compiles the snapshot from the approvals, and from nothing else."""

from typing import TYPE_CHECKING

import msgspec

from plasticity.domain.settings import sections
from plasticity.runtime import index, snapshot
from plasticity.store import Store, files
from plasticity.store.learnings import MERGED, SNAPSHOT

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled


def rules(store: Store) -> "list[Compiled]":
    """What may be delivered, best first."""
    approved = store.learnings.all()
    return [
        known.learning.rule(known.trial) for known in approved if known.learning.level != "draft"
    ]


def compile_snapshot(store: Store) -> bytes:
    merged = {f"merged:{old}": new for old, new in store.db.get(MERGED).items()}
    every = rules(store)
    guards = [rule["id"] for rule in every if rule["action"] != "remind"]
    return snapshot.pack({"meta": _meta(store), "guards": guards, **merged, **index.entries(every)})


def publish(store: Store) -> None:
    # Only now, as every command loads this module for `is_stale`.
    from plasticity.store import vector_index

    with store.lock():
        # Marked first, so that a crash at any point leaves it to be built again.
        store.db.set(SNAPSHOT, "building")
        compiled = compile_snapshot(store)
        files.replace(store.paths.spare_snapshot, compiled)  # The hook falls back on it.
        files.replace(store.paths.snapshot, compiled)
        vector_index.publish_vectors(store)
        for feature in store.features():
            feature.after_publish(store)
        store.on_publish(store)
        with store.db.transaction():
            if store.db.get(SNAPSHOT) == "building":
                store.db.set(SNAPSHOT, "fresh")


def is_stale(store: Store) -> bool:
    """Whether approvals or settings have changed since the snapshot, or it is damaged."""
    if store.db.get(SNAPSHOT) != "fresh" or is_damaged(store):
        return True
    live = snapshot.Snapshot.open(str(store.paths.snapshot))
    return live.get("meta") != _meta(store) or not store.paths.spare_snapshot.exists()


def is_damaged(store: Store) -> bool:
    """Whether the snapshot is not as it was written. An earlier version kept no spare."""
    try:
        content = store.paths.snapshot.read_bytes()
        snapshot.Snapshot(content).get("meta")
        return files.read_bytes(store.paths.spare_snapshot) not in (content, None)
    except (OSError, ValueError, EOFError, TypeError, AttributeError):
        return True


def _meta(store: Store) -> dict[str, object]:
    settings = {name: store.config[kind] for name, kind in sections().items() if kind.in_hook}
    return {
        "machine": store.machine,
        "claude": str(store.paths.claude),
        "environment": store.paths.environment,
        "home": str(store.paths.home),
        "learnings": str(store.paths.learnings),
        "settings": msgspec.to_builtins(settings),
    }
