"""Plays a made-up session past some checks, in memory. No command of it is run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.runtime.action import (
    AFTER,
    CHANGE,
    COMMAND,
    CREATE,
    DELETE,
    EDIT,
    PROMPT,
    READ,
    REPLY,
    Action,
)
from plasticity.runtime.course import Course
from plasticity.runtime.evaluate import BROKEN, Case, Verdicts
from plasticity.runtime.facts import FILE_LIMIT, Facts
from plasticity.runtime.globs import pattern_of
from plasticity.runtime.regex import search
from plasticity.runtime.shell.line import line_of
from plasticity.runtime.shell.staging import staged_by

Scenario = Mapping[str, Any]
"""`steps`, and optionally the `files` and the `branch` that it starts with."""
Step = Mapping[str, Any]

ROOT = "/repository"
_BRANCH = "work"


@dataclass
class Played:
    stopped_at: int | None = None
    """The step that broke a check. One past the last is the stop that ends every scenario."""
    faults: list[str] = field(default_factory=list)


class Memory(Facts):
    """A repository in which the starting files are committed."""

    def __init__(self, files: Mapping[str, str], branch: str) -> None:
        super().__init__()
        self.committed = {_absolute(name): text for name, text in files.items()}
        self.files, self.on = dict(self.committed), branch
        self.added: Sequence[str] = []

    def run_git(self, command: Action) -> None:
        """Follow what the line stages and commits."""
        case = Case(AFTER, command, {}, lambda: self)
        line = line_of(case)
        for run in line.runs:
            if run.name == "git":
                self.added = staged_by([run], line, case) or []
            if run.known(("git commit",)):
                paths = map(_absolute, self.added)
                self.committed |= {path: self.files[path] for path in paths if path in self.files}
                self.added = []

    def root(self, path: str) -> str:
        return ROOT if f"{path}/".startswith(f"{ROOT}/") else ""

    def exists(self, path: str) -> bool:
        return path == ROOT or any(f"{name}/".startswith(f"{path}/") for name in self.files)

    def matching(self, glob: str) -> Sequence[str]:
        depth = glob.count("/") + 1
        names = {"/".join(name.split("/")[:depth]) for name in self.files}
        return sorted(name for name in names if PurePosixPath(name).match(glob))

    def is_folder(self, path: str) -> bool:
        return path not in self.files and self.exists(path)

    def tracked(self, path: str) -> bool:
        return any(f"{name}/".startswith(f"{path}/") for name in self.committed)

    def text(self, path: str) -> str | None:
        text = self.files.get(path)
        return None if text is None or len(text) > FILE_LIMIT else text

    def branch(self, folder: str) -> str:
        return self.on

    def staged(self, folder: str) -> Sequence[str]:
        return self.added

    def unstaged(self, folder: str) -> Mapping[str, bool]:
        return {
            path.removeprefix(f"{ROOT}/"): path not in self.committed
            for path, text in self.files.items()
            if self.root(path) and self.committed.get(path) != text
            if path in self.committed or not self._ignores(path)
        }

    def _ignores(self, path: str) -> bool:
        ignored = False
        for line in self.files.get(f"{ROOT}/.gitignore", "").split():
            if search(pattern_of(line.removeprefix("!")), path.removeprefix(f"{ROOT}/")):
                ignored = not line.startswith("!")
        return ignored


def play(index: dict[str, Any], scenario: Scenario) -> Played:
    """`index` is from `checks.index`. Raises if a step cannot be taken."""
    steps: list[Step] = list(scenario["steps"])
    memory = Memory(_starting_files(scenario), scenario.get("branch") or _BRANCH)
    played, course = Played(), Course(index, lambda: memory)
    for position, step in enumerate(steps if "say" in steps[-1] else [*steps, {"say": "Done."}]):
        for found in _verdicts(step, memory, course):
            played.faults += found.faults.values()
            if BROKEN in found:
                played.stopped_at = position
                return played
    return played


def _starting_files(scenario: Scenario) -> dict[str, str]:
    """A file that is read or edited need not be given: it holds what its first edit replaces."""
    files, made = dict(scenario.get("files", {})), set[str]()
    for step in scenario["steps"]:
        made.update(step.get("writes", ()), [step.get("write", "")])
        if (name := step.get("edit") or step.get("read")) and name not in made:
            files.setdefault(name, step.get("old", ""))
    return files


def _verdicts(step: Step, memory: Memory, course: Course) -> Iterator[Verdicts]:
    if "prompt" in step:
        yield course.prompt(Action.of(PROMPT, step["prompt"], ROOT))
    elif "say" in step:
        yield course.stop(Action.of(REPLY, step["say"], ROOT))
    else:
        action, writes = _call(step, memory)
        yield course.before(action)
        changes = []
        for name, text in writes.items():
            change = Action(CHANGE, ROOT)
            change.path = path = _absolute(name)
            change.before, change.after = memory.files.get(path, ""), text or ""
            change.effect = DELETE if text is None else EDIT if path in memory.files else CREATE
            change.by, change.failed = action, False
            changes.append(change)
            if text is None:
                memory.files.pop(path, None)
            else:
                memory.files[path] = text
        if "git" in action.command and not step.get("exit"):
            memory.run_git(action)
        memory.on = step.get("branch", memory.on)
        action.output, action.failed = step.get("output", ""), bool(step.get("exit"))
        if action.kind == CHANGE:  # A host reports this much with an edit's result.
            action.effect, action.before = changes[0].effect, changes[0].before
        yield course.after(action, changes)


def _call(step: Step, memory: Memory) -> tuple[Action, dict[str, str | None]]:
    """The step's action, and the text that it leaves in each file. None is a deletion."""
    if "run" in step:
        deleted = dict.fromkeys(step.get("deletes", ()))
        return Action.of(COMMAND, step["run"], ROOT), {**step.get("writes", {}), **deleted}
    name = step.get("read") or step.get("write") or step.get("edit", "")
    action = Action(READ if "read" in step else CHANGE, ROOT)
    action.path = _absolute(name)
    if "read" in step:
        return action, {}
    if "write" in step:
        action.after = step.get("content", "")
        return action, {name: action.after}
    old, new, before = step.get("old", ""), step.get("new", ""), memory.files.get(action.path, "")
    if old not in before:
        raise PlasticityError(f"{name} does not hold the `old` text")
    action.fragments = [(old, new)]
    return action, {name: before.replace(old, new, 1)}


def _absolute(name: str) -> str:
    return name if name.startswith(("/", "~/")) else f"{ROOT}/{name.removeprefix('./')}"
