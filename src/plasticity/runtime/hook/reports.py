"""Answers a typed report command, such as `/dream`, with the command line's output.

The agent's shell may be in a sandbox that keeps it out of the state folder, and the hook is not.
The command has no terminal, so it can approve nothing.
"""

import os
import shlex
import subprocess
import time

from plasticity.runtime.detach import PLASTICITY
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.reports import REPORTS


def answer(session: LiveSession, seconds: float) -> str:
    moment, deadline = session.moment, time.monotonic() + seconds
    typed, folder = moment.actions[0].text.strip(), moment.actions[0].cwd or moment.folder
    try:
        commands = _commands(moment.command, typed, session.id, folder)
    except ValueError:
        return f"Nothing was run: a quote is not closed in the words after /{moment.command}."
    shown = []
    for words in commands:
        instead = f"In a terminal, run: {shlex.join(['plasticity', *words])}"
        try:
            done = subprocess.run(
                [*PLASTICITY, *words],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=session.environment(),
                timeout=deadline - time.monotonic(),
            )
        except (OSError, subprocess.TimeoutExpired):
            return f"Plasticity could not finish this. {instead}"
        shown.append(done.stdout.decode("utf-8", "replace").rstrip() or "There is nothing to show.")
        if done.returncode:
            break
    return "\n".join(shown)


def _commands(name: str, typed: str, session: str, folder: str) -> list[list[str]]:
    """There are none for words that the model has to make sense of."""
    command = REPORTS[name].format(session=session).split()
    if name == "evolve" and typed:
        return [[*command, f"--idea={typed}"], command]
    if name == "instinct-import" and not typed:
        return [["migrate"]]
    if name == "observe" and not "".join(typed.split()[1:2]).startswith("--"):
        return []
    return [[*command, *_words(typed, folder)]]


def _words(typed: str, folder: str) -> list[str]:
    """Split as a shell would, with nothing run. A path may have spaces, backslashes or an `@`."""
    if typed and os.path.exists(os.path.join(folder, _path(typed))):
        return [_path(typed)]
    reader = shlex.shlex(typed, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    reader.escape = "" if os.name == "nt" else "\\"
    return [_path(w) if os.path.exists(os.path.join(folder, _path(w))) else w for w in reader]


def _path(word: str) -> str:
    return os.path.expanduser(word.removeprefix("@"))
