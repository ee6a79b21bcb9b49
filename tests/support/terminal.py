"""An interactive session of an agent's real program, on a pseudo-terminal."""

import re
import time
from contextlib import contextmanager

from tests.support.model import mock_api

_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?<>=]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][A-Z]|[78])")
_PATIENCE = 90


class Terminal:
    def __init__(self, child, requests):
        self.requests = requests
        self._child = child
        self._screen = ""

    def type(self, line):
        self._settle()
        self._screen = ""
        self.press(line)
        assert self._read(_PATIENCE)
        self._settle()  # Enter straight after the text would be taken for part of a paste.
        self.press("\r")

    def press(self, keys):
        self._child.send(keys)

    def ask(self, line, answer):
        """A busy program takes Enter for part of a paste, so that is pressed until it answers."""
        self.type(line)
        self.wait_for(answer, nudge="\r")

    def wait_for(self, text, nudge=""):
        """The client moves the cursor in place of printing spaces, so they are ignored."""
        wanted = "".join(text.split())
        self.wait_until(lambda: wanted in "".join(_ESCAPE.sub("", self._screen).split()), nudge)

    def wait_until(self, is_so, nudge=""):
        started = nudged = time.monotonic()
        while not is_so():
            assert time.monotonic() < started + _PATIENCE, _ESCAPE.sub(" ", self._screen)[-3000:]
            self._read(0.2)
            if nudge and time.monotonic() > nudged + 4:
                self.press(nudge)
                nudged = time.monotonic()

    def _settle(self):
        """Wait for the screen to be still, which it is not while the agent works."""
        deadline = time.monotonic() + 3
        while self._read(0.35) and time.monotonic() < deadline:
            pass

    def _read(self, seconds):
        import pexpect

        try:
            self._screen += self._child.read_nonblocking(65536, seconds)
        except pexpect.TIMEOUT:
            return False
        return True


@contextmanager
def interactive(agent, turns=(), *args, ready=""):
    import pexpect

    with mock_api(turns, agent.api) as (base_url, requests):
        command = agent.interactive_command()
        child = pexpect.spawn(
            str(command[0]),
            [*command[1:], *args],
            env={**agent.environment(base_url), "TERM": "xterm-256color"},
            cwd=agent.machine.project,
            dimensions=(60, 200),
            encoding="utf-8",
            codec_errors="replace",
        )
        try:
            terminal = Terminal(child, requests)
            terminal.wait_for(ready or agent.ready)
            yield terminal
        finally:
            try:
                child.close(force=True)
            except pexpect.ExceptionPexpect:  # It was killed, but has not yet had the time to die.
                child.wait()
