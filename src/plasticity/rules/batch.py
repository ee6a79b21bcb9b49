"""Replays many sessions, shared out among processes when there is enough to read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plasticity import workers
from plasticity.domain.backtest import Hits
from plasticity.hosts.transcripts import UNREADABLE
from plasticity.rules.replay import Replay
from plasticity.store import Progress

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_MOST_PROCESSES = 8

Found = dict[tuple[str, int], Hits]
"""By a rule's key and a session's version."""


class Task(NamedTuple):
    size: int
    version: int
    session: str
    files: list[str]
    keys: tuple[str, ...]
    """The rules to replay it past."""


def replay_all(rules: "Mapping[str, Compiled]", tasks: Sequence[Task], progress: Progress) -> Found:
    tasks = sorted(tasks, reverse=True)  # So that no process is left with a long one at the end.
    bundles, sizes = workers.bundled(tasks, [task.size for task in tasks])
    found: Found = {}
    done, total = 0, sum(task.size for task in tasks)
    with closing(workers.share(_Replayer(rules), bundles, sizes, _MOST_PROCESSES)) as results:
        for size, hits in results:
            found |= hits
            progress(done := done + size, total)
    return found


class _Replayer:
    def __init__(self, rules: "Mapping[str, Compiled]") -> None:
        self._rules = rules
        self._replays: dict[tuple[str, ...], Replay] = {}

    def __call__(self, tasks: Sequence[Task]) -> Iterator[tuple[int, Found]]:
        found = {place: hits for task in tasks for place, hits in self._found_in(task).items()}
        yield sum(task.size for task in tasks), found

    def _found_in(self, task: Task) -> Found:
        if task.keys not in self._replays:
            rules = [self._rules[key] for key in task.keys]
            self._replays[task.keys] = Replay([{**r, "id": str(n)} for n, r in enumerate(rules)])
        hits: dict[int, Hits] = {}
        with suppress(*UNREADABLE):
            hits = self._replays[task.keys].over([*map(Path, task.files)], task.session)
        return {(task.keys[number], task.version): met for number, met in hits.items()}
