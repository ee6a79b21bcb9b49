"""Whether a command that a rule requires may have run where a transcript does not show it."""

import re
from collections.abc import Iterable

from plasticity.domain.events import Call

_RUNNER = (
    r"\b(?:make|just|task|mise|rake|nx|turbo|(?:npm|pnpm|yarn|bun|deno|composer))(?: run| task)?"
)
_ALL_AT_ONCE = re.compile(
    rf"(?:{_RUNNER} +|(?<!\S)[\w.]*/(?:[\w.]+/)*(?=[\w-]+\.sh\b))(?<!npm )"
    r"(?:ci|check|verify|validate|qa|pre-?commit|pre-?push|preflight)(?:[:-]all)?(?![\w:-])"
    r"|\b(?:pre-commit|prek|lefthook) run\b"
)
_TASK = re.compile(rf"{_RUNNER} +([\w:-]+)")
_HOOKED = re.compile(r"\bgit (?:commit|push)\b")
_HOOK_OUTPUT = re.compile(r"\A(?:Exit code \d+\s+)?[$>] \S|\b(?:husky|lefthook)\b|\.{8}Passed")


class Doubts:
    """What has happened since the last edit."""

    def __init__(self) -> None:
        self.anything = False
        """A subagent with no record, a git hook, or a task that runs the others."""
        self._tasks: set[str] = set()

    def ran(self, call: Call) -> None:
        if _HOOKED.search(call.command) and _HOOK_OUTPUT.search(call.output, 0, 2000):
            self.anything = True
        if not call.is_error:
            self.anything |= bool(_ALL_AT_ONCE.search(call.command))
            self._tasks.update(_TASK.findall(call.command))

    def cover(self, required: Iterable[str]) -> bool:
        """Only the project's own files say whether `test:ci` runs `test`."""
        names = [name for command in required for name in _TASK.findall(command)]
        forms = tuple(f"{name}{joint}" for name in names for joint in ":-")
        return self.anything or any(task.startswith(forms) for task in self._tasks)
