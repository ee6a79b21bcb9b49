"""A real cron daemon starts the jobs. It has its own spool, users and clock."""

import os
import shlex
import subprocess
import time

import pytest

from plasticity.store.runs import Runs

pytestmark = pytest.mark.slow

# These paths are compiled into cron, so each is covered, in a namespace of the command's own.
PRIVATE = """set -e
mount --bind "$HOME/cron/spool" /var/spool/cron
for name in passwd crontab cron.d pam.d; do mount --bind "$HOME/cron/$name" "/etc/$name"; done
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm  # faketime leaves a semaphore there when it is killed.
exec "$@"
"""
PAM = "".join(f"{kind} required pam_permit.so\n" for kind in ("auth", "account", "session"))


@pytest.fixture
def private(machine, need):
    """The start of a command that sees only this test's tables."""
    need("cron")
    (machine.bin / "mount").symlink_to(need("mount"))
    root = machine.home / "cron"
    for folder in ("spool/crontabs", "cron.d", "pam.d"):
        (root / folder).mkdir(parents=True)
    (root / "passwd").write_text(f"root:x:0:0::{machine.home}:/bin/sh\n")
    (root / "crontab").touch(0o644)
    (root / "pam.d/cron").write_text(PAM)
    own = ["--mount", "--pid", "--fork", "--kill-child"]
    start = [need("unshare"), *own, "sh", "-c", PRIVATE, "sh"]
    if os.getuid() or subprocess.run([*start, "true"], capture_output=True).returncode:
        pytest.skip("a cron daemon of our own needs root, and a mount namespace")
    machine.program("crontab", f'exec {shlex.join([*start, need("crontab")])} "$@"')
    return start


def table():
    return subprocess.run(["crontab", "-l"], capture_output=True, text=True).stdout


def test_cron_sweeps_a_session_and_uninstall_leaves_the_owners_lines(machine, private, need):
    own = f"PATH={machine.env['PATH']}\n0 0 1 1 * true\n"
    subprocess.run(["crontab", "-"], input=own, text=True, check=True)
    machine.run("init", "--no-backfill")
    runs = Runs(machine.store)
    assert (runs.scheduler, runs.last("sweep").at) == ("cron", 0)
    script = machine.session().prompt("Tidy the imports.").say("Done.")
    script.save()

    # Only the daemon's clock is set, to just before the hour. A job inherits nothing from it.
    clock = [need("faketime"), "-f", "@2030-01-01 09:59:57"]
    with subprocess.Popen([*private, *clock, need("cron"), "-f"]) as daemon:
        try:
            deadline = time.monotonic() + 120
            while not runs.last("sweep").at:
                assert daemon.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            daemon.kill()
    assert runs.last("sweep").problem == ""
    assert machine.store.sessions.find(script.session)

    assert table().startswith(own) and table() != own
    machine.owner("uninstall")
    assert table() == own
