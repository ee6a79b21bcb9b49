"""Whether a command that a rule requires may have run where a transcript does not show it."""

import re
from collections.abc import Iterable

from plasticity.domain.events import Call

_TASK = re.compile(
    r"\b(?:make|just|task|mise|rake|nx|turbo|npm(?= run| test)|pnpm|yarn|bun|deno|composer)"
    r"(?: run| task)? +([\w:-]+)|/([\w-]+)\.sh\b|\b(pre-commit|lefthook) run\b"
)
_RUNS_THE_OTHERS = re.compile(
    r"(?:ci|check|verify|validate|qa|pre-?commit|pre-?push|preflight|lefthook)(?:[:-]all)?"
)
_HOOKED = re.compile(r"\bgit (?:commit|push)\b")
_HOOK_OUTPUT = re.compile(r"\A(?:Exit code \d+\s+)?[$>] \S|\b(?:husky|lefthook)\b|\.{8}Passed")


class Doubts:
    """What has happened since the last edit."""

    def __init__(self) -> None:
        self.unseen_work = False
        """By a git hook, or by a subagent that left no record."""
        self._unread: list[Call] = []  # Few are ever asked about.
        self._tasks: set[str] = set()

    def ran(self, call: Call) -> None:
        self._unread.append(call)

    def _read(self, call: Call) -> None:
        if _HOOKED.search(call.command) and _HOOK_OUTPUT.search(call.output, 0, 2000):
            self.unseen_work = True
        if not call.is_error:
            self._tasks |= _tasks_in(call.command)

    def cover(self, required: Iterable[str]) -> bool:
        """Only the project's own files say whether `ci` or `test:all` runs `test`."""
        while self._unread:
            self._read(self._unread.pop())
        names = _tasks_in("\n".join(required))
        forms = tuple(f"{name}{joint}" for name in names for joint in ":-")
        return self.unseen_work or any(
            task.startswith(forms) or _RUNS_THE_OTHERS.fullmatch(task)
            for task in self._tasks - names
        )


def _tasks_in(command: str) -> set[str]:
    return {"".join(forms) for forms in _TASK.findall(command)}
