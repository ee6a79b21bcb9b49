"""Real Syncthing instances that can reach nothing but one another, on loopback."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from plasticity.runtime.detach import OWN_GROUP, kill_group

# Written before the first start, so that no instance ever announces, relays or reports.
CONFIG = """<configuration version="35">
<folder id="plasticity" path={folder} type="sendreceive" rescanIntervalS="1"
        fsWatcherEnabled="false">{members}<minDiskFree unit="%">0</minDiskFree></folder>
{devices}
<gui enabled="false"><address>127.0.0.1:0</address></gui>
<options>
  <listenAddress>tcp://127.0.0.1:{port}</listenAddress>
  <globalAnnounceEnabled>false</globalAnnounceEnabled>
  <localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled>
  <natEnabled>false</natEnabled>
  <stunKeepaliveStartS>0</stunKeepaliveStartS>
  <announceLANAddresses>false</announceLANAddresses>
  <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <urAccepted>-1</urAccepted>
  <crashReportingEnabled>false</crashReportingEnabled>
  <startBrowser>false</startBrowser>
  <setLowPriority>false</setLowPriority>
  <reconnectionIntervalS>5</reconnectionIntervalS>
</options>
</configuration>"""


@contextmanager
def syncthing(program, machines):
    """Yields each machine's own copy of one shared folder."""
    homes = [each.home / "syncthing" for each in machines]
    folders = [each.home / "Sync" for each in machines]
    ports = [_free_port() for _ in machines]
    ids = [_generate(program, home, each.env) for home, each in zip(homes, machines, strict=True)]
    members = "".join(f'<device id="{name}"/>' for name in ids)
    devices = "".join(
        f'<device id="{name}"><address>tcp://127.0.0.1:{port}</address></device>'
        for name, port in zip(ids, ports, strict=True)
    )
    with ExitStack() as stack:
        for machine, home, folder, port in zip(machines, homes, folders, ports, strict=True):
            (folder / ".stfolder").mkdir(parents=True)
            fields = {"members": members, "devices": devices, "port": port}
            (home / "config.xml").write_text(CONFIG.format(folder=quoteattr(str(folder)), **fields))
            process = subprocess.Popen(
                [
                    program,
                    "serve",
                    f"--home={home}",
                    "--no-browser",
                    "--no-restart",
                    "--no-upgrade",
                ],
                env=machine.env,
                stdout=stack.enter_context((home / "log").open("w")),
                stderr=subprocess.STDOUT,
                **OWN_GROUP,
            )
            stack.callback(process.wait)
            stack.callback(kill_group, process.pid)
        yield folders


def wait_until_equal(first, second, seconds=120):
    deadline = time.monotonic() + seconds
    while (seen := _files(first)) is None or seen != _files(second):
        assert time.monotonic() < deadline, (first.parent / "syncthing/log").read_text()
        time.sleep(0.1)


def _files(folder):
    try:
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*.json")}
    except OSError:  # Syncthing is moving it.
        return None


def _generate(program, home, env):
    """Makes the keys and starts nothing."""
    options = {"env": env, "capture_output": True, "text": True, "check": True}
    subprocess.run([program, "generate", f"--home={home}", "--skip-port-probing"], **options)
    return ElementTree.parse(home / "config.xml").find("device").get("id")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
