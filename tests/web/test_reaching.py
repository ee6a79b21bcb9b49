"""The page as others reach it: a phone over a network or a TLS tunnel, and `/learn publish`."""

import json
import re
import subprocess
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from plasticity.review.queue import refresh
from tests.support.browser import serving
from tests.support.terminal import interactive

pytestmark = pytest.mark.slow

LAPTOP, PHONE = "10.77.0.1", "10.77.0.2"
REFUSED = 7  # curl's exit code.


@pytest.fixture(autouse=True)
def proposal(machine):
    machine.install().write("voice", "when: always", "Answer in short sentences.")
    return refresh(machine.store).proposals[0]


@contextmanager
def running(*command):
    """Yields once the program has printed its first line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            process.first_line = process.stdout.readline().strip()
            yield process
        finally:
            process.kill()


@pytest.fixture
def network(need):
    """Two namespaces, joined by one cable and to nothing else, as a command to enter each."""
    unshare, nsenter, ip = map(need, ("unshare", "nsenter", "ip"))
    with ExitStack() as stack:

        def namespace(*command):
            holder = stack.enter_context(running(*command, "sh", "-c", "echo made; read _"))
            if holder.first_line != "made":
                pytest.skip(f"no namespace can be made here: {holder.first_line}")
            pid = str(holder.pid)
            return pid, [nsenter, "--target", pid, "--user", "--net", "--preserve-credentials"]

        _, laptop = namespace(unshare, "--map-root-user", "--net")
        pid, phone = namespace(*laptop, unshare, "--net")
        cable = ["link", "add", "wifi", "type", "veth", "peer", "name", "wifi", "netns", pid]
        if subprocess.run([*laptop, ip, *cable], capture_output=True).returncode:
            pytest.skip("this kernel has no veth")
        for inside, own, other in ((laptop, LAPTOP, PHONE), (phone, PHONE, LAPTOP)):
            steps = f"""link set lo up
                addr add {own}/24 dev wifi
                link set wifi up
                route add default via {other}"""
            subprocess.run([*inside, ip, "-batch", "-"], input=steps, text=True, check=True)
        yield SimpleNamespace(laptop=laptop, phone=phone)


class Curl:
    """A client that keeps cookies and follows redirects."""

    def __init__(self, jar, *command):
        self.command = [*command, "-sL", "-m", "60", "-b", jar, "-c", jar, "-w", "%{http_code}"]

    def get(self, url, *options):
        done = subprocess.run([*self.command, *options, url], capture_output=True, text=True)
        self.text = done.stdout[:-3]
        return done.returncode or int(done.stdout[-3:])

    def approve(self, link, proposal):
        assert self.get(link) == 200 and proposal.text in self.text
        origin = link.partition("/?")[0]
        token = re.search(r'csrf-token" content="(.*?)"', self.text)[1]
        body = json.dumps([{"proposal": proposal.id, "hash": proposal.hash, "verdict": "approve"}])
        headers = (f"Origin: {origin}", f"X-CSRF-Token: {token}", "Content-Type: application/json")
        self.headers = [word for header in headers for word in ("-H", header)]
        return self.get(f"{origin}/apply", *self.headers, "-d", body)


def is_delivered(machine, proposal):
    return proposal.text in machine.context("SessionStart")


def test_a_phone_approves_over_the_network_and_only_with_lan(machine, network, need, proposal):
    phone = Curl(machine.home / "phone", *network.phone, need("curl"))
    with serving(machine, inside=network.laptop) as (_, link):
        assert phone.get(link.replace("127.0.0.1", LAPTOP)) == REFUSED
    with serving(machine, "--lan", inside=network.laptop) as (_, link):
        assert link.startswith(f"http://{LAPTOP}:")
        assert phone.get(link.partition("?")[0]) == 403 and not is_delivered(machine, proposal)
        assert phone.approve(link, proposal) == 200
        assert Curl(machine.home / "other", *network.phone, need("curl")).get(link) == 403
    assert is_delivered(machine, proposal)


def test_a_phone_approves_through_a_tls_tunnel(machine, network, need, proposal):
    key, certificate = machine.home / "key.pem", machine.home / "certificate.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=laptop.test"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *make.split(), *files], capture_output=True, check=True)
    listen = f"OPENSSL-LISTEN:8443,bind={LAPTOP},fork,verify=0,key={key},cert={certificate}"
    trust = ["--cacert", certificate, "--resolve", f"laptop.test:8443:{LAPTOP}"]
    phone = Curl(machine.home / "phone", *network.phone, need("curl"), *trust)
    options = ("--port", "8765", "--origin", "https://laptop.test:8443")
    with (
        running(*network.laptop, need("socat"), "-d", "-d", listen, "TCP:127.0.0.1:8765"),
        serving(machine, *options, inside=network.laptop) as (_, link),
    ):
        assert link.startswith("https://laptop.test:8443/")
        assert phone.get(f"http://{LAPTOP}:8765/") == REFUSED
        assert phone.approve(link, proposal) == 200
    assert is_delivered(machine, proposal)


@pytest.mark.host
def test_learn_publish_opens_a_page_on_which_the_owner_approves(machine, claude, need, proposal):
    machine.program("browser", 'echo "$1" > "$HOME/partial" && mv "$HOME/partial" "$HOME/link"')
    machine.configure("[web]\nidle_minutes = 1\n")
    machine.env["BROWSER"] = "browser"
    with interactive(claude) as session:
        session.type("/learn publish")
        session.wait_for("The digest is opening in the browser.")
        assert session.requests == []
    deadline = time.monotonic() + 60
    while not (machine.home / "link").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    link = (machine.home / "link").read_text().strip()
    browser = Curl(machine.home / "cookies", need("curl"))
    assert browser.approve(link, proposal) == 200  # The page has outlived the session.
    assert browser.get(f"{link.partition('?')[0]}stop", *browser.headers, "-d", "{}") == 200
    assert is_delivered(machine, proposal)
    secret = link.partition("=")[2]
    assert not any(secret in path.read_text() for path in machine.paths.claude.rglob("*.jsonl"))
