"""Reads the learnings in force, and the projects that they belong to."""

from collections import Counter
from typing import Literal

from plasticity.domain.learning import Approved
from plasticity.domain.session import Project
from plasticity.runtime.rules import GLOBAL
from plasticity.store import files
from plasticity.store.firings import Fired
from plasticity.store.store import Store


def in_force(store: Store, scope: str = "", domain: str = "", level: str = "") -> list[Approved]:
    """Best first. An empty filter lets all through."""
    wanted = {"scope": scope, "domain": domain, "level": level}
    return [
        approved
        for approved in store.in_force()
        if all(value in ("", getattr(approved.learning, key)) for key, value in wanted.items())
    ]


def with_firings(store: Store, learnings: list[Approved]) -> list[tuple[Approved, Fired]]:
    totals = store.firings.totals()
    return [(approved, totals.get(approved.learning.id, Fired())) for approved in learnings]


def file_state(store: Store, approved: Approved) -> Literal["approved", "edited", "deleted"]:
    content = files.read_bytes(store.paths.learning(approved.learning.id))
    if content is None:
        return "deleted"
    return "approved" if content == approved.source.encode() else "edited"


def projects(store: Store) -> list[dict[str, object]]:
    """Each project with its numbers of sessions, learnings and proposals."""
    learnings = Counter(approved.learning.scope for approved in store.in_force())
    proposed = Counter(p.learning.scope for p in store.proposals.open() if p.learning)
    sessions = Counter(session.project for session in store.sessions.all())
    known = {scope: Project(id=scope, name="") for scope in (GLOBAL, *learnings)}
    known |= {project.id: project for project in store.sessions.projects()}
    return [
        {
            "id": project.id,
            "name": project.name,
            "sessions": sessions[project.id],
            "learnings": learnings[project.id],
            "proposals": proposed[project.id],
            "folder": project.folder,
        }
        for project in known.values()
    ]
