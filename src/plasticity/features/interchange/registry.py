"""Finds which of our projects a foreign record belongs to."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from plasticity import hosts
from plasticity.domain.ids import sha256
from plasticity.domain.session import Project
from plasticity.features.interchange.foreign import Foreign
from plasticity.features.interchange.formats import bullets
from plasticity.features.interchange.formats.record import Fields
from plasticity.features.interchange.reading import SIZE_LIMIT
from plasticity.hosts.claude.layout import folder_named
from plasticity.learn.projects import NO_PROJECT, project_of
from plasticity.runtime.project import digest, normalize_origin
from plasticity.runtime.rules import GLOBAL
from plasticity.store.paths import Paths

_ADDRESS = re.compile(r"(\w[\w-]*\.[^/]+/)?(\w[^/]*/.+)")  # Without a host, GitHub is meant.
_HEX_ID = re.compile(r"[0-9a-f]{12}(?:[0-9a-f]{4})?")


class ProjectFinder:
    def __init__(self, paths: Paths, known: Iterable[Project], here: Project) -> None:
        self._paths, self._here = paths, here
        self._known = [project for project in (*known, here) if project.id != GLOBAL]
        self._by_id = {name: project for project in self._known for name in foreign_ids(project)}
        self.notes: dict[str, None] = {}
        """What had to be assumed, in order and without repeats."""
        self._listed = cache(listed_in)
        self._at = cache(self._project_at)
        self._repository = cache(self._repository_of)

    def place(self, path: Path, found: Foreign) -> Project:
        """The record's project. One that cannot be found here is kept, and never made global."""
        if found.scope in (GLOBAL, "user", "universal"):
            return NO_PROJECT
        if found.project_folder:
            return self._at(found.project_folder)
        filed = next((p.name for p in path.parents[:4] if p.parent.name == "projects"), "")
        name = found.project_id or (filed if _HEX_ID.fullmatch(filed) else "")
        if name and name != GLOBAL:
            return self._by_foreign_id(path, name, found)
        if filed and found.format in ("memory note", "claude-reflect"):
            return self._at(folder_named(filed) or filed)
        holder = self._repository(path.parent)
        if holder and (found.format == bullets.FORMAT or ".claude" in path.parts):
            return holder
        if address := _ADDRESS.fullmatch(normalize_origin(found.repository)):
            return self._by_origin(f"{address[1] or 'github.com/'}{address[2]}")
        if found.scope != "project" and not found.project_name:
            return NO_PROJECT
        named = self._named(found.project_name) or holder
        if named or found.project_name:
            return named or self._unknown(found.project_name, found.project_name)
        if self._here.id == GLOBAL:
            return self._unknown(str(path.parent), path.parent.name)
        self.notes["Records for an unnamed project were given to the current one."] = None
        return self._here

    def _by_foreign_id(self, path: Path, name: str, found: Foreign) -> Project:
        for folder in path.parents[:6]:
            if listed := self._listed(folder).get(name):
                return listed
        holder = self._repository(path.parent)
        known = self._by_id.get(name) or (holder if ".claude" in path.parts else None)
        return (
            known
            or self._named(found.project_name)
            or self._unknown(name, found.project_name or name)
        )

    def _by_origin(self, origin: str) -> Project:
        if known := self._by_id.get(digest(origin)):
            return known
        name = origin.rpartition("/")[2]
        note = (
            f"Records that describe the repository {name} apply only in a clone of it. To use "
            "them elsewhere, import them again with --scope."
        )
        self.notes[note] = None
        return Project(id=digest(origin), name=name, origin=origin)

    def _unknown(self, identity: str, name: str) -> Project:
        note = (
            f"The project {name} was not found on this machine, so its items may never be "
            "delivered. To choose their project, import them again with --scope."
        )
        self.notes[note] = None
        return Project(
            id=identity[:12] if _HEX_ID.fullmatch(identity) else digest(identity), name=name
        )

    def _named(self, name: str) -> Project | None:
        same = {p.id: p for p in self._known if p.name.casefold() == name.casefold()}
        return same.popitem()[1] if len(same) == 1 else None

    def _project_at(self, folder: str) -> Project:
        return next((p for p in self._known if p.folder == folder), None) or project_of(folder)

    def _repository_of(self, folder: Path) -> Project | None:
        """A home or Claude folder under git holds dotfiles, and is no project."""
        project, own = project_of(str(folder)), hosts.DEFAULT.folder(self._paths)
        dotfiles = folder.is_relative_to(own) or project.folder == str(self._paths.user)
        return None if dotfiles or project.id == GLOBAL else project


def listed_in(folder: Path) -> dict[str, Project]:
    """The projects in a folder's `projects.json`, by the other tool's ids."""
    path = folder / "projects.json"
    try:
        small = path.is_file() and path.stat().st_size <= SIZE_LIMIT
        listed = json.loads(path.read_bytes()) if small else None
    except (OSError, ValueError, RecursionError):
        return {}  # Each of its records then says that its project was not found.
    rows = listed.items() if isinstance(listed, dict) else ()
    found = {name.lower(): _registered(Fields(row)) for name, row in rows if isinstance(row, dict)}
    return {name: project for name, project in found.items() if project}


def foreign_ids(project: Project) -> Iterator[str]:
    """The ids that other tools give this project."""
    host, _, rest = project.origin.partition("/")
    urls = (f"https://{host}/{rest}", f"git@{host}:{rest}", f"ssh://git@{host}/{rest}")
    yield project.id
    if project.origin:
        yield from (digest(url + ending) for url in urls for ending in ("", ".git"))
    if project.folder:
        yield from (digest(project.folder), sha256(project.folder + "\n")[:16])


def _registered(get: Fields) -> Project | None:
    root, origin = get("root"), normalize_origin(get("remote"))
    local = project_of(root)
    if local.id != GLOBAL and (local.origin or not origin):
        return local
    if not root and not origin:
        return None
    name = get("name") or origin.rpartition("/")[2] or os.path.basename(root)
    return Project(id=digest(origin or root), name=name, folder=root, origin=origin)
