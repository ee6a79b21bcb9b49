"""Finds the files and commands that a rule names, and that are gone."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from plasticity.domain.learning import Learning
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.shell.families import is_program
from plasticity.runtime.shell.programs import ALIASES, OWN_SUBCOMMANDS
from plasticity.runtime.startup import OS
from plasticity.store import DAY, Store
from plasticity.text.likeness import Meaning

_FILE = re.compile(
    r"(?<![\w/.*@:<>{}$~\\\]-])((?:~/|\./|/)?(?:[\w.-]+/)*[\w-][\w.-]*\.(?:py|sh|[cm]?[jt]sx?|go|rs|rb|"
    r"java|kt|swift|cs|cpp|php|sql|md|txt|json|ya?ml|toml|ini|cfg|conf|xml|html|css|tf|proto))"
    r"(?![\w/(*-]|\.\w)"
)
_FOLDER = re.compile(r"`((?:[\w.-]+/){2,})`")
_RUN = re.compile(r"\b(?:run|execute|invoke)(?:ning|s)? +`([^`]+)`", re.I)
_SCRIPT = re.compile(r"`(make|(?:npm|pnpm|yarn|bun) run|pnpm|yarn|bun) +([a-z][\w:-]*)(?: [^`]*)?`")
_NOT_YET = re.compile(r"\b(?:create|generate|write|name[ds]?|e\.g|such as|like|example)\b", re.I)
_SKIPPED_FOLDERS = {".git", "node_modules", ".venv", "venv", "__pycache__", "target"}
_FOLDER_LIMIT = 20_000
_OWN_BINS = ("node_modules/.bin", ".venv/bin", ".venv/Scripts", "bin")
_USER_BINS = (".local/bin", ".cargo/bin", "go/bin", "bin", "/usr/local/bin", "/opt/homebrew/bin")
# Shell built-ins, and tools that a version manager or container puts on only some PATHs.
_ALWAYS_THERE = re.compile(
    r"cd|source|export|set|unset|eval|exec|sudo|time|git|gh|make|docker|kubectl|terraform|node|"
    r"npm|npx|pnpm|yarn|bun|tsc|eslint|prettier|jest|vitest|python3?|pip3?|uv|poetry|pytest|ruff|"
    r"mypy|black|cargo|go|ruby|bundle|java|mvn|gradle|dotnet"
)


class References:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folders = {project.id: project.folder for project in store.sessions.projects()}
        self._ran = store.uses.programs_that_ran(store.now() // DAY - 30)
        self._paths = cache(_paths)
        self._is_installed = cache(self._look_for)

    def gone(self, learning: Learning) -> str:
        """The missing file or command that it names, or nothing if this machine cannot tell."""
        only, folder = learning.only, self._folders.get(learning.scope, "")
        machines = [name.lower() for name in only.machine]
        if (only.os and OS not in only.os) or (machines and self._store.machine not in machines):
            return ""
        if learning.scope != GLOBAL and not os.path.isdir(folder):
            return ""
        for what, name in self._missing(learning, folder):
            # A rule such as "Never commit secrets.json" still holds when the file is gone.
            if not Meaning(name).terms <= Meaning(learning.text).refused:
                return f"the {what} `{name}`"
        return ""

    def missing_in(self, text: str, folder: str) -> Iterator[tuple[str, str]]:
        """The project's own paths and scripts, each as `file` or `command` and its name."""
        for found in (*_FILE.finditer(text), *_FOLDER.finditer(text)):
            is_path = "/" in found[1] or f"`{found[1]}`" in text
            sentence = text[: found.start()].rpartition(". ")[2]
            if is_path and not _NOT_YET.search(sentence) and not self._has(found[1], folder):
                yield "file", found[1]
        for runner, script in _SCRIPT.findall(text) if folder else ():
            if not _has_script(Path(folder), runner, script):
                yield "command", f"{runner} {script}"

    def _missing(self, learning: Learning, folder: str) -> Iterator[tuple[str, str]]:
        text = learning.text
        yield from self.missing_in(text, folder)
        for command in (*_RUN.findall(text), *learning.when.command):
            program = command.strip().partition(" ")[0]
            if re.fullmatch(r"[a-z][a-z0-9_-]+", program):
                if not self._is_installed(program, folder):
                    yield "command", program
            elif folder and program.startswith("./") and not self._has(program, folder):
                yield "command", program

    def _has(self, name: str, folder: str) -> bool:
        if name.startswith("~/"):
            return (self._store.paths.user / name[2:]).exists()
        if name.startswith("/") and os.path.exists(name):
            return True
        if not folder:  # A global learning's relative path is in whichever project is open.
            return not name.startswith("/")
        if os.path.exists(os.path.join(folder, name)):
            return True
        paths, tail = self._paths(folder), "/" + name.removeprefix("./").strip("/")
        return paths is None or any(p.endswith(tail) for p in paths.get(Path(name).name, ()))

    def _look_for(self, program: str, folder: str) -> bool:
        if program in self._ran or _ALWAYS_THERE.fullmatch(program):
            return True
        # A scheduler's PATH is bare.
        extra = [self._store.paths.user / name for name in _USER_BINS]
        extra += [Path(folder, name) for name in _OWN_BINS if folder]
        path = os.pathsep.join([*os.get_exec_path(), *map(str, extra)])
        return shutil.which(program, path=path) is not None


def _paths(folder: str) -> dict[str, list[str]] | None:
    """A project's paths by name, since a monorepo's learnings name paths from a package."""
    found: dict[str, list[str]] = {}
    walk = os.walk(folder)
    for parent, folders, names in islice(walk, _FOLDER_LIMIT):
        folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS]
        for name in (*names, *folders):
            found.setdefault(name, []).append(f"{parent}/{name}".replace("\\", "/"))
    return None if next(walk, None) else found


def _has_script(folder: Path, runner: str, script: str) -> bool:
    """True unless the project's own list of scripts plainly lacks it."""
    try:
        if runner == "make":
            text = (folder / "Makefile").read_text(encoding="utf-8", errors="replace")
            return bool(re.search(rf"^-?include |^%|(?<![\w-]){re.escape(script)}\b", text, re.M))
        package = json.loads((folder / "package.json").read_bytes())
        if runner in OWN_SUBCOMMANDS and _is_no_script(folder, package, runner, script):
            return True
        return script in package["scripts"] or "workspaces" in package
    except (OSError, ValueError, KeyError, TypeError):
        return True


def _is_no_script(folder: Path, package: dict[str, Any], runner: str, word: str) -> bool:
    """Without `run`, the word may be the manager's own, or a program that a dependency brings."""
    dependencies = [*package.get("dependencies", ()), *package.get("devDependencies", ())]
    return (
        word in OWN_SUBCOMMANDS[runner].split()
        or f"{runner} {word}" in ALIASES
        or is_program(word)
        or any(word in re.split("[@/]", name) for name in dependencies)
        or (folder / "node_modules/.bin" / word).exists()
    )
