"""The names by which learnings and grown files travel in a bundle."""

import re
from pathlib import Path

from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import check_id
from plasticity.store.paths import Paths

_LEARNING = re.compile(r"learnings/(.+)\.md")
_GROWN = re.compile(r"skills/([\w-]+)/SKILL\.md|(?:commands|agents)/([\w-]+)\.md")


def of_learning(name: str) -> str:
    return f"learnings/{name}.md"


def learning_in(item: str) -> str:
    """The learning's id, or nothing for a grown file."""
    found = _LEARNING.fullmatch(item)
    return found[1] if found else ""


def of_file(paths: Paths, path: Path) -> str:
    """Nothing for a project's own file, which travels with its repository."""
    item = path.relative_to(paths.claude).as_posix() if path.is_relative_to(paths.claude) else ""
    return item if _GROWN.fullmatch(item) else ""


def path_of(paths: Paths, item: str) -> Path:
    """Even a hub can write only learnings, skills, commands and agents."""
    if name := learning_in(item):
        return paths.learning(check_id(name))
    if not _GROWN.fullmatch(item):
        raise PlasticityError("it is not a learning, a skill, a command or an agent")
    return paths.claude / item
