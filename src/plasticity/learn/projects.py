"""Finds the project that a recorded folder belongs to."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from plasticity.domain.session import Project
from plasticity.hosts import HOSTS
from plasticity.runtime import project
from plasticity.runtime.rules import GLOBAL

NO_PROJECT = Project(id=GLOBAL, name="(no project)")


def project_of(folder: str) -> Project:
    if folder and "\0" not in folder and not os.path.isdir(folder):
        for host in HOSTS.values():  # A host removes its worktrees when it is done.
            folder = host.main_checkout(folder)
    if not folder or "\0" in folder:
        return NO_PROJECT
    if not os.path.isdir(folder):
        name = re.split(r"[\\/]", folder.rstrip("\\/"))[-1]
        return Project(id=project.digest(folder), name=name, folder=folder)
    found = project.locate(folder)
    if found is None:
        return NO_PROJECT
    root, origin = found
    name = (origin or root).rpartition("/")[2]
    return Project(id=project.digest(origin or root), name=name, folder=root, origin=origin)


def is_excluded(found: Project, folder: str, patterns: Sequence[str]) -> bool:
    """A pattern is a project's id, name or origin, or a folder or glob that holds `folder`."""
    names = [_folded(text) for text in (found.id, found.name, found.origin, found.folder, folder)]
    return any(
        fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") or name == pattern
        for pattern in (_folded(os.path.expanduser(typed.strip())) for typed in patterns)
        for name in names
        if name and pattern
    )


def _folded(text: str) -> str:
    return text.replace("\\", "/").rstrip("/").casefold()
