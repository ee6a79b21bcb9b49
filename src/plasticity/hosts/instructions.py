"""Where coding agents look for instruction files, those that are not hosts included."""

import os
from pathlib import Path

from plasticity.domain.paths import Paths
from plasticity.hosts import HOSTS

_IN_A_FOLDER = (
    ".cursorrules",
    ".github/copilot-instructions.md",
)
_RULE_FOLDERS = {".cursor/rules": "**/*.md*", ".github/instructions": "**/*.instructions.md"}


def owners_own(paths: Paths) -> list[Path]:
    """Those that apply in every project."""
    found = [path for host in HOSTS.values() for path in host.instruction_files(paths)]
    return _existing(found)


def in_folder(paths: Paths, folder: Path) -> list[Path]:
    """Those that apply to work in `folder` and below it."""
    found = [path for host in HOSTS.values() for path in host.instruction_files(paths, folder)]
    found += [folder / name for name in _IN_A_FOLDER]
    for name, pattern in _RULE_FOLDERS.items():
        found += sorted(folder.joinpath(name).glob(pattern))
    return _existing(found)


def may_be_one(name: str) -> bool:
    """A quick test of a path, before `folder_of`."""
    return name.endswith((".md", ".mdc", "rules"))


def folder_of(path: Path) -> Path | None:
    """The folder that a file gives instructions for, if its name or place says that it does."""
    rule_folders = [*_RULE_FOLDERS, *(f"{host.local_folder}/rules" for host in HOSTS.values())]
    for parent in path.parents:
        if f"{parent.parent.name}/{parent.name}" in rule_folders:
            return parent.parent.parent
    names = [*_IN_A_FOLDER, *(n for host in HOSTS.values() for n in host.instruction_names)]
    written = f"/{path.as_posix().lower()}"
    depths = [name.count("/") for name in names if written.endswith(f"/{name.lower()}")]
    return path.parents[max(depths)] if depths else None


def _existing(found: list[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(found) if os.path.isfile(path)]
