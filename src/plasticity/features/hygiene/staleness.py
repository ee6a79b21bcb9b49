"""Lowers confidence with age, and proposes archiving learnings that are idle or out of date."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import get_args

from plasticity.domain import confidence
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import Proposal
from plasticity.domain.settings import DreamSettings
from plasticity.features.hygiene.finding import finding
from plasticity.hosts.extensions import Extensions
from plasticity.learn.owner import archiving, brief
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.startup import OS
from plasticity.store import DAY, Store, changes
from plasticity.store.firings import Fired
from plasticity.text.extension import Form
from plasticity.text.likeness import Meaning

MODULE = "staleness"
_FILE = re.compile(
    r"(?<![\w/.*@:<>{}$~\\\]-])((?:~/|\./|/)?(?:[\w.-]+/)*[\w-][\w.-]*\.(?:py|sh|[cm]?[jt]sx?|go|rs|rb|"
    r"java|kt|swift|cs|cpp|php|sql|md|txt|json|ya?ml|toml|ini|cfg|conf|xml|html|css|tf|proto))"
    r"(?![\w/(*-]|\.\w)"
)
_RUN = re.compile(r"\b(?:run|execute|invoke)(?:ning|s)? +`([^`]+)`", re.I)
_SCRIPT = re.compile(r"`(make|(?:npm|pnpm|yarn|bun) run) +([a-z][\w:-]*)`")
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


def age(store: Store) -> None:
    """Lower confidence for idle time. Each loss is recorded, so that it is not taken twice."""
    top = confidence.NEAR_CERTAIN
    with store.db.transaction():
        rows = store.db.execute("SELECT learning, since, lost FROM ageing")
        losses = {(name, since): lost for name, since, lost in rows}
        for approved in store.learnings.all():
            name, since = approved.learning.id, max(approved.approved_at, approved.evidence_at)
            due = round(top - confidence.aged(top, (store.now() - since) / DAY), 2)
            owed = due - losses.get((name, since), 0)
            if owed > 0 and approved.learning.level != "permanent":
                lowered = min(confidence.clamp(approved.confidence - owed), approved.confidence)
                store.learnings.update(name, confidence=lowered)
                store.db.execute("REPLACE INTO ageing VALUES (?, ?, ?)", (name, since, due))


def staleness(
    store: Store, learnings: Sequence[Approved], fired: Mapping[str, Fired]
) -> Iterator[Proposal]:
    references, extensions = References(store), Extensions(store)
    for approved in learnings:
        learning = approved.learning
        if learning.absorbed_by:
            yield from _releasing(approved, extensions)
            continue
        # A guard that never has to stop anything is doing its job.
        if learning.level == "permanent" or learning.action != "remind" or learning.when.check:
            continue
        last = max(approved.approved_at, approved.evidence_at, fired.get(learning.id, Fired()).last)
        if gone := references.gone(learning):
            why = f"it names {gone}, which is gone"
        elif (idle := (store.now() - last) // DAY) >= store.config[DreamSettings].stale_days:
            why = f"it has had no firing and no new evidence for {idle} days"
        else:
            continue
        yield finding(
            MODULE,
            "retire",
            "archive",
            (approved,),
            text=f"Archive the stale {learning.id}: {why}.",
            changes=archiving(store, approved),
            reason=f'It says "{brief(learning.text)}" To keep it for good, run: '
            f"plasticity promote {learning.id} --permanent --keep-scope.",
        )


def _releasing(current: Approved, extensions: Extensions) -> Iterator[Proposal]:
    """Hand a learning back to the hook if the file that absorbed it is gone."""
    learning, label = current.learning, current.learning.absorbed_by
    is_file = label.partition(":")[0] in get_args(Form) and extensions.root(learning.scope)
    if not is_file or extensions.labelled(label, learning.scope):
        return
    file = label.replace(":", " ", 1)
    yield finding(
        MODULE,
        "edit",
        "release",
        (current,),
        text=f"Deliver {learning.id} by the hook again: the {file} that absorbed it is gone.",
        changes=(changes.setting(current, absorbed_by=""),),
        advice="approve",
        reason="Until then it reaches no prompt.",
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

    def _missing(self, learning: Learning, folder: str) -> Iterator[tuple[str, str]]:
        text = learning.text
        for found in _FILE.finditer(text):
            is_path = "/" in found[1] or f"`{found[1]}`" in text
            sentence = text[: found.start()].rpartition(". ")[2]
            if is_path and not _NOT_YET.search(sentence) and not self._has(found[1], folder):
                yield "file", found[1]
        for runner, script in _SCRIPT.findall(text) if folder else ():
            if not _has_script(Path(folder), runner, script):
                yield "command", f"{runner} {script}"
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
        paths, tail = self._paths(folder), "/" + name.removeprefix("./").lstrip("/")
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
    """A project's files by name, since a monorepo's learnings name paths from a package."""
    found: dict[str, list[str]] = {}
    walk = os.walk(folder)
    for parent, folders, names in islice(walk, _FOLDER_LIMIT):
        folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS]
        for name in names:
            found.setdefault(name, []).append(f"{parent}/{name}".replace("\\", "/"))
    return None if next(walk, None) else found


def _has_script(folder: Path, runner: str, script: str) -> bool:
    """True unless the project's own list of scripts plainly lacks it."""
    try:
        if runner == "make":
            text = (folder / "Makefile").read_text(encoding="utf-8", errors="replace")
            return bool(re.search(rf"^-?include |^%|(?<![\w-]){re.escape(script)}\b", text, re.M))
        package = json.loads((folder / "package.json").read_bytes())
        return script in package["scripts"] or "workspaces" in package
    except (OSError, ValueError, KeyError, TypeError):
        return True
