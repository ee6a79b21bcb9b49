"""Runs `plasticity` in a fork of a process that has imported it, as imports are most of its time.

Each run is still a process of its own, with its own environment, folder and streams.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache

ENABLED = False
_PRELOADED = "cli.main cli.cards app.decisions app.queue app.rules app.health jobs.weekly features"
_RULES = ("Run `tox` before you commit.", "Never use `print` in `src/`.", "Use pnpm, not npm.")


def suits(env):
    """Whether nothing in `env` has to be there when the interpreter starts."""
    return ENABLED and not any(name.startswith(("PYTHON", "LC_", "LD_", "TZ")) for name in env)


def run(words, env, cwd, text):
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(text.encode())
        given.seek(0)
        status = _status(_start(words, env, cwd, [file.fileno() for file in (given, out, err)]))
        shown = [os.pread(f.fileno(), os.fstat(f.fileno()).st_size, 0).decode() for f in (out, err)]
    return subprocess.CompletedProcess(words, status, *shown)


def on_terminal(words, env, cwd, answers):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (50, 200))
    line = _start(words, env, cwd, [terminal] * 3)
    os.close(terminal)
    os.write(screen, "".join(f"{answer}\n" for answer in answers).encode())
    shown = b""
    with suppress(OSError):  # Reading fails once it has ended.
        while _is_ready(screen) and (chunk := os.read(screen, 65536)):
            shown += chunk
    os.close(screen)
    return _status(line), shown.decode()


def _is_ready(descriptor):
    import select

    waiting = select.poll()
    waiting.register(descriptor)
    assert waiting.poll(180_000), "It has printed nothing for three minutes"
    return True


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", __file__, str(theirs.fileno())]
        process = subprocess.Popen(
            command, env={"LANG": "C.UTF-8"}, pass_fds=[theirs.fileno()], cwd="/"
        )
    return ours, process


def _start(words, env, cwd, streams):
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(_server()[0], [b"."], [*streams, theirs.fileno()])
    ours.sendall(json.dumps([words, env, str(cwd)]).encode() + b"\n")
    return ours


def _status(line):
    with line:
        return int(line.recv(16))


def _serve(requests):
    """Returns only in the process that is to run a command."""
    import gc
    import importlib
    import signal

    from plasticity.rules.compiler import compile_rule

    for name in _PRELOADED.split():
        importlib.import_module(f"plasticity.{name}")
    for rule in _RULES:
        compile_rule(rule)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            requests.close()
            return _become(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    sys.exit()


def _become(given, out, err, reply):
    line = socket.socket(fileno=reply)
    words, env, cwd = json.loads(line.makefile().readline())
    if child := os.fork():
        for descriptor in (given, out, err):
            os.close(descriptor)
        line.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        os._exit(0)
    line.close()
    if os.isatty(given):
        os.login_tty(os.dup(given))
    for number, descriptor in enumerate((given, out, err)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = words


if __name__ == "__main__":
    import runpy

    _serve(socket.socket(fileno=int(sys.argv[1])))
    runpy.run_module("plasticity", run_name="__main__")
