"""Replays many sessions, shared out among processes when there is enough to read."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plasticity.domain.backtest import Hits
from plasticity.hosts.transcripts import UNREADABLE
from plasticity.rules.replay import Replay
from plasticity.store import Progress

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_BYTES_A_PROCESS = 15_000_000  # Starting one costs as much as replaying a tenth of these.
_BYTES_A_SESSION = 10_000  # Opening one costs as much as replaying these.
_MOST_PROCESSES = 8
_OBJECTS_BEFORE_COLLECTING = 100_000
_COMMAND = (sys.executable, "-I", "-c", f"from {__name__} import _serve; _serve()")

Found = dict[tuple[str, int], Hits]
"""By a rule's key and a session's version."""


class Task(NamedTuple):
    size: int
    version: int
    session: str
    files: list[Path]
    keys: tuple[str, ...]
    """The rules to replay it past."""


def replay_all(rules: "Mapping[str, Compiled]", tasks: Sequence[Task], progress: Progress) -> Found:
    """The other processes write nothing and decide nothing, so it is the same without them."""
    wanted = sum(task.size + _BYTES_A_SESSION for task in tasks) // _BYTES_A_PROCESS
    processes = max(min(wanted, os.cpu_count() or 1, _MOST_PROCESSES), 1)
    own, *others = (sorted(tasks, reverse=True)[first::processes] for first in range(processes))
    with ExitStack() as stack:
        children = [_start(stack, (rules, share)) for share in others]
        found = _replay(rules, own, progress)
        for child, share in zip(children, others, strict=True):
            done = None
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                done = child and child.stdout and pickle.load(child.stdout)
            found |= done if isinstance(done, dict) else _replay(rules, share)
    return found


def _replay(
    rules: "Mapping[str, Compiled]", tasks: Sequence[Task], progress: Progress | None = None
) -> Found:
    @cache
    def replay_of(keys: tuple[str, ...]) -> Replay:
        return Replay([{**rules[key], "id": str(number)} for number, key in enumerate(keys)])

    found: Found = {}
    done, total = 0, sum(task.size for task in tasks)
    for task in tasks:
        if progress:
            progress(done, total)
        done += task.size
        with suppress(*UNREADABLE), _uncollected():
            hits = replay_of(task.keys).over(task.files, task.session)
            found |= {(task.keys[number], task.version): each for number, each in hits.items()}
    return found


@contextmanager
def _uncollected() -> Iterator[None]:
    """Looking for cycles among a session's many small objects costs a sixth of its replay."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _start(stack: ExitStack, request: object) -> "subprocess.Popen[bytes] | None":
    with suppress(OSError):
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        child = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=quiet)
        stack.enter_context(child)
        stack.callback(child.kill)
        assert child.stdin
        with child.stdin:
            pickle.dump(request, child.stdin)
        return child
    return None


def _serve() -> None:
    pickle.dump(_replay(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
