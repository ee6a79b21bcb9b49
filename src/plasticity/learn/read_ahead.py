"""On a long sweep, a second process reads and detects while this one writes to the database.

It writes nothing and decides nothing, so the result is the same without it.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache

from plasticity.learn.batches import Stretch, Unread, read
from plasticity.learn.drafts import Place
from plasticity.learn.projects import project_of

_WORTH_A_PROCESS = 50_000_000  # Bytes. Starting one costs as much as reading about half of these.
_PIPE_SIZE = 1 << 20  # How far it may run ahead, where the system lets us choose.
_COMMAND = (sys.executable, "-I", "-m", __name__)


def read_ahead(
    transcripts: Sequence[Unread], machine: str, headless: bool
) -> Generator[Stretch | None, None, None]:
    """What `stretches.read` gives. Close it, to end the process."""
    done = 0
    unread = sum(found.size - (cursor.offset if cursor else 0) for found, cursor in transcripts)
    if unread >= _WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
        # If the process dies, its last transcript is read again, which adds nothing twice.
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            for stretch in _from_process((transcripts, machine, headless)):
                done += stretch is None or stretch.last
                yield stretch
    yield from read(transcripts[done:])


def _from_process(request: object) -> Iterator[Stretch | None]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        _COMMAND, stdin=pipe, stdout=pipe, stderr=quiet, pipesize=_PIPE_SIZE
    ) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                pickle.dump(request, child.stdin)
            while True:
                yield pickle.load(child.stdout)
        finally:
            child.kill()


def _serve() -> None:
    transcripts, machine, headless = pickle.load(sys.stdin.buffer)
    project = cache(project_of)
    for stretch in read(transcripts):
        if stretch:
            stretch.detected(Place(stretch.session, project(stretch.folder).id, machine), headless)
        pickle.dump(stretch, sys.stdout.buffer)
    sys.stdout.flush()


if __name__ == "__main__":
    _serve()
