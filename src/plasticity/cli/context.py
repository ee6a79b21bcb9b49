"""What a command works on: the store, and the project of the current folder."""

import os
from contextlib import suppress

import click

from plasticity.domain.errors import PlasticityError
from plasticity.install.repair import repair
from plasticity.runtime import checkouts
from plasticity.runtime.rules import GLOBAL
from plasticity.store.paths import Paths
from plasticity.store.store import Store


def open_store(paths: Paths | None = None) -> Store:
    store = Store(paths or Paths.from_environment())
    click.get_current_context().call_on_close(store.close)
    repair(store)
    with suppress(FileNotFoundError):  # The current folder has been deleted.
        checkouts.remember(str(store.paths.state), current_folder())
    return store


def current_folder() -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


def resolve_scope(store: Store, scope: str) -> str:
    """`global`, `project` for the current one, or a project's id or name."""
    from plasticity.learn.projects import project_of

    scope = scope.strip().casefold()
    if scope == "project":
        project = project_of(current_folder())
        if project.id == GLOBAL:
            raise PlasticityError("This folder is not in a git repository, so it has no project.")
        store.sessions.add_project(project)
        return project.id
    found = [each.id for each in store.sessions.projects() if each.name.casefold() == scope]
    if len(found) == 1:
        return found[0]
    if scope == GLOBAL or (len(scope) == 12 and not scope.strip("0123456789abcdef")):
        return scope
    raise PlasticityError(
        f"{scope!r} does not name one project. Give an id from: plasticity projects"
    )
