"""Throwaway machines, made-up learnings and side-by-side timing for the benchmarks."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from unittest import mock

from plasticity.domain.learning import Approved, Learning, Trigger
from plasticity.review.publish import publish
from plasticity.store import learning_file
from tests.support.machine import Machine, link_tools

BARE = [sys.executable, "-I", "-S", "-c", "pass"]


@contextmanager
def sandbox() -> Iterator[Machine]:
    """A machine whose environment this process has too, so nothing reaches the real home."""
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder), link_tools(Path(folder) / "tools"))
        with mock.patch.dict(os.environ, machine.env, clear=True):
            try:
                yield machine
            finally:
                machine.close()


class Words:
    """Made-up words, as unevenly frequent as real ones."""

    def __init__(self, seed: int = 1, size: int = 8000) -> None:
        self.random = random.Random(seed)
        syllables = [c + v for c in "bdfgklmnprstvz" for v in "aiou"]
        self.all = ["".join(self.random.choices(syllables, k=3)) for _ in range(size)]
        self._weights = list(accumulate(1 / (rank + 30) for rank in range(size)))

    def take(self, count: int) -> list[str]:
        return self.random.choices(self.all, cum_weights=self._weights, k=count)

    def sentence(self, count: int) -> str:
        return " ".join(self.take(count)).capitalize() + "."


def made_up_learnings(count: int, words: Words) -> list[Learning]:
    """Ten always on, and the rest with keywords."""
    return [
        Learning(
            id=f"rule-{number}",
            text=words.sentence(14),
            when=Trigger(always=True) if number < 10 else Trigger(keywords=tuple(words.take(4))),
        )
        for number in range(count)
    ]


def put_in_force(machine: Machine, learnings: Sequence[Learning]) -> None:
    store = machine.store
    store.paths.learnings.mkdir(parents=True, exist_ok=True)
    with store.db.transaction():
        for each in learnings:
            source = learning_file.render(each)
            store.paths.learning(each.id).write_bytes(source.encode())
            known = {"approved_at": store.now(), "channel": "benchmark", "confidence": 0.7}
            store.learnings.put(Approved(learning=each, source=source, **known))
    publish(store)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def against_bare(
    command: str | Sequence[str],
    env: Mapping[str, str],
    stdin: Callable[[int], bytes] = lambda _: b"",
    runs: int = 100,
) -> tuple[float, float]:
    """The median ratio to the bare interpreter, run in turns, and the latter's seconds."""

    def run(what: str | Sequence[str], data: bytes) -> float:
        options = {"shell": isinstance(what, str), "capture_output": True, "check": True}
        return seconds(lambda: subprocess.run(what, input=data, env=env, **options))

    pairs = [(run(BARE, b""), run(command, stdin(number))) for number in range(runs)]
    ratio = statistics.median(ours / bare for bare, ours in pairs)
    return ratio, statistics.median(bare for bare, _ in pairs)


def report(work: str, figure: str, target: str = "") -> None:
    print(f"{work:<62} {figure:>26}   {target}", flush=True)
