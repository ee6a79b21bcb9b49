"""Removes all that was kept from a project or a session."""

from dataclasses import dataclass

from plasticity.domain import PlasticityError
from plasticity.jobs import archive, continuity
from plasticity.learn.projects import forget_folders, named
from plasticity.store import Store
from plasticity.store.archive import Copies
from plasticity.store.erase import erase


@dataclass(frozen=True)
class Target:
    sessions: list[str]
    project: str = ""


def resolve(store: Store, name: str) -> Target:
    """`name` is a session's id, or a project's id, name or folder."""
    unswept = archive.unswept(store)
    if store.sessions.find(name) or name in unswept or store.sessions.is_forgotten(name):
        return Target([name])
    if not (found := named(store, name, list(unswept.values()))):
        raise PlasticityError(f"There is no session or project {name!r}. See: plasticity projects")
    project = found.id
    archived = [session for session, its_project in unswept.items() if its_project.id == project]
    return Target(sorted({*store.sessions.of_project(project), *archived}), project)


def forget(store: Store, target: Target) -> None:
    """Approved learnings stay: they are the owner's own files."""
    with store.lock("jobs"), store.lock():
        # Files first: while the database still knows the target, a crash can be made good.
        for copy in archive.copies_of(store, set(target.sessions)):
            archive.remove(Copies(store), copy)
        continuity.forget(store, target.sessions)
        forget_folders(store, target.project)
        erase(store, target.sessions, target.project)
