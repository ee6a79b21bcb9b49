"""The review page as the owner starts it, and a Chromium that reaches nothing else."""

import re
import signal
from contextlib import contextmanager

from tests.support.machine import COMMAND

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 860}}
LINK = re.compile(r"https?://[\w.:-]+/\?token=[\w-]{32}")
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def chromium(program, home):
    from playwright.sync_api import sync_playwright

    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=list(_QUIET), env=env)
        yield browser
        browser.close()


@contextmanager
def serving(machine, *options, inside=()):
    """Runs `review --web` on a terminal. Yields that terminal, and the first link on it.

    `inside` is a command that starts it, such as `nsenter`.
    """
    import pexpect

    program, *arguments = [*inside, *COMMAND, "review", "--web", "--no-open", *options]
    where = {"env": machine.env, "cwd": machine.project, "dimensions": (50, 200)}
    # A shell's background job ignores Ctrl-C, and passes that on to its children.
    where["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with pexpect.spawn(program, arguments, encoding="utf-8", timeout=120, **where) as terminal:
        terminal.expect(LINK)
        yield terminal, terminal.after
