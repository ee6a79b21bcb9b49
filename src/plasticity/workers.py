"""Internal. Shares long, read-only work among processes, and gives the results in order.

A worker writes nothing and decides nothing, so the results are the same without it. This process
never waits for one to start, takes a job itself whenever it would be idle, and does again what a
worker that died had not finished.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import accumulate, islice
from queue import Empty, Queue
from threading import Thread
from typing import IO, Generic, TypeVar

_BYTES_A_PROCESS = 10_000_000  # One starts in the time that it takes to read these.
_BYTES_A_BUNDLE = 1_000_000  # Smaller ones cost more to hand over, and larger ones leave the cache.
_BYTES_IN_HAND = 24_000_000  # What a worker is given in advance, to last while we wait for a disk.
_LEAST_IN_HAND = 3_000_000
_BYTES_A_JOB = 10_000  # Opening a transcript costs as much as reading these.
_BYTES_AHEAD = 24_000_000  # Of the results that wait for their turn, which bounds memory.
_PIPE_SIZE = 1 << 20  # Where the system lets us choose.
_OBJECTS_BEFORE_COLLECTING = 100_000  # At the usual 700, seeking cycles is a sixth of the work.
_MORE, _LAST = b"+", b"."  # The end of each answer.
_COMMAND = (sys.executable, "-I", "-c", f"from {__name__} import _serve; _serve()")

Job = TypeVar("Job")
Result = TypeVar("Result")


def bundled(jobs: Sequence[Job], sizes: Sequence[int]) -> tuple[list[list[Job]], list[int]]:
    """Small jobs put together in order, and each bundle's size, for `share`."""
    bundles: list[list[Job]] = []
    totals: list[int] = []
    for job, size in zip(jobs, sizes, strict=True):
        if not totals or totals[-1] + size > _BYTES_A_BUNDLE:
            bundles.append([])
            totals.append(0)
        bundles[-1].append(job)
        totals[-1] += size + _BYTES_A_JOB
    return bundles, totals


def share(
    work: Callable[[Job], Iterable[Result]], jobs: Sequence[Job], sizes: Sequence[int], most: int
) -> Generator[Result, None, None]:
    """All that `work` gives for each job, from at most `most` processes. Close it to end them.

    `sizes` are the bytes that each job reads. `work`, the jobs and the results must pickle. If a
    worker dies within a job, that job's first results come twice.
    """
    processes = min(sum(sizes) // _BYTES_A_PROCESS, os.cpu_count() or 1, len(jobs), most)
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(max(_OBJECTS_BEFORE_COLLECTING, gc.get_threshold()[0]))
        workers = []
        with suppress(OSError):
            for _ in range(processes - 1):
                workers.append(_Worker(stack, pickle.dumps((work, jobs))))
        dealer = _Dealer(lambda number: iter(work(jobs[number])), sizes, workers)
        for number in range(len(jobs)):
            yield from dealer.results(number)


class _Answers(Queue[bytes | None]):
    """Its size is in bytes, as one result may be a thousand times another."""

    _bytes = 0

    def _qsize(self) -> int:
        return self._bytes

    def _put(self, item: bytes | None) -> None:
        self._bytes += len(item or _LAST)
        super()._put(item)

    def _get(self) -> bytes | None:
        self._bytes -= len((item := super()._get()) or _LAST)
        return item


class _Worker:
    """Another process. It reads job numbers, and answers with their results, one at a time."""

    def __init__(self, stack: ExitStack, request: bytes) -> None:
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            _COMMAND, stdin=pipe, stdout=pipe, stderr=quiet, pipesize=_PIPE_SIZE
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._is_ready = False
        self._in_hand = deque[int]()  # The size of each job that it has not finished.
        self.answers = _Answers(_BYTES_AHEAD)
        """None is the last, once the process is gone."""
        self._listener = Thread(target=self._listen, args=(request,), daemon=True)
        stack.callback(self._end)
        self._listener.start()

    def has_room(self, limit: int = _BYTES_IN_HAND) -> bool:
        sizes = self._in_hand.copy()
        return self._is_ready and (len(sizes) < 2 or sum(sizes) < limit)

    def give(self, number: int, size: int) -> None:
        self._in_hand.append(size)
        with suppress(OSError):  # The listener then finds that it is gone.
            _write(self._input, b"%d" % number)

    def _listen(self, request: bytes) -> None:
        with suppress(OSError, EOFError):
            _write(self._input, request)
            _read(self._output)
            self._is_ready = True
            while True:
                if (answer := _read(self._output)).endswith(_LAST):
                    self._in_hand.popleft()
                self.answers.put(answer)
        self._is_ready = False
        self.answers.put(None)

    def _end(self) -> None:
        self._process.kill()
        while self._listener.is_alive():  # It may be waiting for room.
            with suppress(Empty):
                self.answers.get(timeout=0.001)
        with suppress(OSError), self._process:  # Closes the pipes, and waits for it.
            pass


class _Dealer(Generic[Result]):
    """Hands out the jobs in order, each to whichever process is free."""

    def __init__(
        self, work: Callable[[int], Iterator[Result]], sizes: Sequence[int], workers: list[_Worker]
    ) -> None:
        self._work, self._sizes, self._workers = work, sizes, workers
        self._dealt = 0
        self._left = [*accumulate(reversed(sizes))][::-1]  # The bytes from each job on.
        self._given: dict[int, _Worker] = {}
        self._early = deque[tuple[int, Result]]()  # Made here, before their job's turn.
        self._early_bytes = 0
        self._begun: tuple[int, Iterator[Result]] | None = None  # The job of the last of those.

    def results(self, number: int) -> Iterator[Result]:
        if number == self._dealt:
            self._begin()
        self._deal()
        if worker := self._given.pop(number, None):
            yield from self._received(worker, number)
            return
        while self._early and self._early[0][0] == number:
            self._early_bytes -= self._weight(number)
            yield self._early.popleft()[1]
        if self._begun and self._begun[0] == number:
            for result in self._begun[1]:
                yield result
                self._deal()
            self._begun = None

    def _received(self, worker: _Worker, number: int) -> Iterator[Result]:
        answer: bytes | None = _MORE
        while answer and answer.endswith(_MORE):
            while worker.answers.empty() and self._work_ahead():
                self._deal()
            if answer := worker.answers.get():
                yield from pickle.loads(answer)
        if answer is None:
            worker.answers.put(None)  # For its other jobs.
            yield from self._work(number)

    def _deal(self) -> None:
        for worker in self._workers:
            while self._dealt < len(self._sizes) and worker.has_room(self._fair_share()):
                self._given[self._dealt] = worker
                worker.give(self._dealt, self._sizes[self._dealt])
                self._dealt += 1

    def _fair_share(self) -> int:
        """It shrinks towards the end, so that all finish together."""
        part = self._left[self._dealt] // (len(self._workers) + 1)
        return max(_LEAST_IN_HAND, min(part, _BYTES_IN_HAND))

    def _weight(self, number: int) -> int:
        """Roughly, the bytes of one of a job's results. A long job gives them in parts."""
        return min(self._sizes[number], _BYTES_A_BUNDLE) // 2

    def _begin(self) -> None:
        self._begun = self._dealt, self._work(self._dealt)
        self._dealt += 1

    def _work_ahead(self) -> bool:
        """Make one result of a later job, or say that there is nothing to do but wait."""
        if not self._begun and self._dealt < len(self._sizes):
            self._begin()
        if not self._begun or self._early_bytes >= _BYTES_AHEAD:
            return False
        try:
            self._early.append((self._begun[0], next(self._begun[1])))
            self._early_bytes += self._weight(self._begun[0])
        except StopIteration:
            self._begun = None
        return True


def _serve() -> None:
    """Ends with an error once the other side is gone."""
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    work, jobs = pickle.loads(_read(requests))
    _write(answers, b"ready")
    while True:
        # A job's end goes with its last result, so that one that came whole is never done again.
        results = iter(work(jobs[int(_read(requests))]))
        held = [*islice(results, 1)]
        for result in results:
            _write(answers, pickle.dumps(held) + _MORE)
            held = [result]
        _write(answers, pickle.dumps(held) + _LAST)


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(head := pipe.read(8))
    if len(head) < 8 or len(message := pipe.read(size)) < size:
        raise EOFError
    return message
