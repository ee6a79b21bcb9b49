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
        self._screen = ""
        self._child.send(line)
        self.wait_for(line[-12:])
        time.sleep(0.3)  # Enter straight after the text would be taken for part of a paste.
        self.press("\r")

    def press(self, keys):
        self._child.send(keys)

    def wait_for(self, text):
        """The client moves the cursor in place of printing spaces, so they are ignored."""
        import pexpect

        deadline = time.monotonic() + _PATIENCE
        while "".join(text.split()) not in "".join(_ESCAPE.sub("", self._screen).split()):
            assert time.monotonic() < deadline, _ESCAPE.sub(" ", self._screen)[-3000:]
            try:
                self._screen += self._child.read_nonblocking(65536, 0.2)
            except pexpect.TIMEOUT:
                continue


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
            child.close(force=True)
