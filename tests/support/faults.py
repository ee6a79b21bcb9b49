"""Runs a command in a forked process, and makes something go wrong at its nth write.

A write is a change to a file, as Python's audit events report it, or a commit, as SQLite's trace
does. So the product has no fault points, and a write that is added to it is tested unasked.
"""

import io
import os
import pickle
import shutil
import signal
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from plasticity.app import owner
from plasticity.cli.main import main
from plasticity.store.database import Database

_STATEMENTS = ("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")


class Done(NamedTuple):
    code: int
    output: str
    """Both streams."""
    struck: bool = False
    """Whether the fault happened, which it does not past the last write."""


def run(machine, *args):
    """`plasticity args` in this process, for an owner who says yes."""
    machine.close()
    output = io.StringIO()
    with (
        mock.patch.dict(os.environ, machine.env),
        mock.patch.object(sys, "argv", ["plasticity", *map(str, args)]),
        mock.patch.object(owner, "at_terminal", lambda: True),
        mock.patch("click.confirm", lambda *_, **__: True),
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        try:
            main()
        except SystemExit as end:
            if isinstance(end.code, str):
                return Done(1, output.getvalue() + end.code)
            return Done(end.code or 0, output.getvalue())
    raise AssertionError("click always exits")


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    """From now on the kernel refuses every byte that this process writes to a file."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def run_with_fault(machine, args, fault, step):
    """As `run`, but `fault` happens at write number `step`."""
    machine.close()  # An SQLite connection must not cross a fork.
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            writes = _Writes(fault, step)
            try:
                done = run(machine, *args)
            except BaseException:
                done = Done(-1, traceback.format_exc())
            with open(writing, "wb") as pipe:
                pickle.dump(done._replace(struck=writes.left < 0), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL:
        return Done(-signal.SIGKILL, "", True)
    done = pickle.loads(answer)
    assert done.code >= 0, done.output
    return done


class _Writes:
    """Watches this process for good, so make one only after a fork."""

    def __init__(self, fault, step):
        self.fault, self.left, self.opened = fault, step, None
        sys.addaudithook(self._audit)
        connect = Database.__init__

        def traced(db, *args, **options):
            connect(db, *args, **options)
            self._trace(db)

        Database.__init__ = traced

    def _step(self):
        self.left -= 1
        if self.left == -1:
            self.fault()

    def _audit(self, event, args):
        """Calls that change nothing are no steps, nor is taking a lock."""
        if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
            path, _, flags = args
            if isinstance(path, int) or path == self.opened or str(path).endswith(".lock"):
                return
            self.opened = path  # `open` with an opener reports twice.
            self._step()
            if self.fault is kill:  # Once more, with the file made or emptied and not yet written.
                if self.left == 0:
                    os.open(path, flags, 0o600)
                self._step()
        elif event in ("os.rename", "os.remove", "os.rmdir") and os.path.lexists(args[0]):
            self.opened = None
            self._step()

    def _trace(self, db):
        changed = []

        def statement(sql):
            sql = sql.lstrip()
            if db.in_transaction and not sql.startswith("COMMIT"):
                changed.append(any(word in sql for word in _STATEMENTS))
            elif any(changed) or sql.startswith(_STATEMENTS):
                changed.clear()
                self._step()

        db.set_trace_callback(statement)


class Image:
    """A folder as it is now, to go back to. It stays in place, as the state holds its paths."""

    def __init__(self, root):
        self._root = str(root)
        self._entries = self._read()

    def restore(self):
        present = self._read()
        for path in sorted(present.keys() - self._entries.keys(), reverse=True):
            shutil.rmtree(path) if present[path] is None else os.unlink(path)
        for path, entry in sorted(self._entries.items()):
            if entry is None:
                if path not in present:
                    os.mkdir(path)
            elif present.get(path) != entry:
                with open(path, "wb") as file:
                    file.write(entry[0])
                os.utime(path, ns=(entry[1], entry[1]))

    def _read(self):
        entries = {}
        for parent, folders, names in os.walk(self._root):
            # Large, and no command under test changes them.
            folders[:] = [name for name in folders if name not in ("runtime", ".git")]
            entries[parent] = None
            for name in names:
                with open(path := os.path.join(parent, name), "rb") as file:
                    entries[path] = file.read(), os.fstat(file.fileno()).st_mtime_ns
        return entries
