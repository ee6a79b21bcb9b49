import json
import socket
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.browser import LINK, serving

pytestmark = pytest.mark.slow

second_loopback = pytest.mark.skipif(sys.platform != "linux", reason="needs 127.0.0.2")


def request(link, method="GET", **headers):
    address = urlsplit(link)
    connection = HTTPConnection(address.netloc)
    connection.request(method, f"{address.path}?{address.query}", headers=headers)
    answer = connection.getresponse()
    answer.text = answer.read().decode()
    connection.close()
    return answer


@second_loopback
def test_it_listens_on_one_address_and_gives_a_new_link_on_enter(machine):
    with serving(machine) as (terminal, link):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", urlsplit(link).port))
        assert request(link, Host="elsewhere.test").status == 403
        assert [request(link).status for _ in range(2)] == [303, 403]
        terminal.sendline()
        terminal.expect(LINK)
        assert request(terminal.after).status == 303
        terminal.sendintr()
        assert "you stopped it" in terminal.read()
        assert terminal.wait() == 0


def test_it_stops_when_idle(machine):
    machine.configure("[web]\nidle_minutes = 0.01\n")
    with serving(machine) as (terminal, _):
        assert "it was idle" in terminal.read()


@second_loopback
def test_lan_warns_shows_a_code_and_expires(machine):
    machine.configure('[web]\nlan_address = "127.0.0.2"\nlan_minutes = 0.04\n')
    with serving(machine, "--lan") as (terminal, link):
        assert "plain HTTP" in terminal.before and "█" in terminal.before
        assert link.startswith("http://127.0.0.2:")
        assert request(link).status == 303
        assert "ran out" in terminal.read()


def test_a_tunnel_is_served_under_its_own_name(machine):
    with serving(machine, "--origin", "HTTPS://Laptop.test:443/", "--json") as (terminal, local):
        terminal.expect("}")
        remote = json.loads(f'{{"url": "{terminal.before}}}')["phone_url"]
        assert remote.startswith("https://laptop.test/?token=")
        through = f"{local.partition('?')[0]}?{urlsplit(remote).query}"
        assert "Secure" in request(through, Host="laptop.test").headers["Set-Cookie"]


def test_an_agent_is_never_shown_a_link(machine):
    done = machine.run("review", "--web", "--no-open", check=False)
    code, screen = machine.owner("review", "--web", "--lan", answers=(), CLAUDECODE="1")
    assert (done.returncode, code) == (1, 1)
    assert "/learn publish" in screen
    assert "token" not in done.stdout + done.stderr + screen


def test_the_browser_that_an_agent_picks_gets_a_page_that_cannot_apply(machine):
    machine.program("browser", 'echo "$1" > "$HOME/partial" && mv "$HOME/partial" "$HOME/link"')
    machine.configure("[web]\nidle_minutes = 1\n")
    done = machine.run("review", "--web", BROWSER="browser", CLAUDECODE="1")
    assert "http" not in done.stdout + done.stderr
    deadline = time.monotonic() + 60
    while not (machine.home / "link").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    link = (machine.home / "link").read_text().strip()
    home = link.partition("?")[0]
    headers = {"Cookie": request(link).headers["Set-Cookie"].partition(";")[0]}
    token = request(home, **headers).text.partition('csrf-token" content="')[2].partition('"')[0]
    headers["X-CSRF-Token"] = token
    assert request(f"{home}apply", "POST", **headers).status == 403
    assert request(f"{home}stop", "POST", **headers).status == 200
