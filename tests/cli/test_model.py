"""Consent, backfill, audit and lessons, as the owner meets them."""

import time

import pytest

from plasticity.store import DAY
from tests.support.model_server import serve
from tests.support.scripted_model import candidate, corrected_session, found

pytestmark = pytest.mark.slow


@pytest.fixture
def server(machine):
    with serve() as script:
        script.answer = found(candidate())
        machine.configure(
            f'[model]\nbackend = "openai"\nbase_url = "{script.url}/v1"\ninput_price = 1'
        )
        corrected_session(machine, at=time.time() - 12.5 * DAY)
        yield script


def test_nothing_is_sent_until_the_owner_agrees_at_a_terminal(machine, server):
    assert machine.json("sweep")["sessions"] == 1
    assert machine.run("backfill", check=False, input="y\n").returncode == 1
    assert machine.owner("model", "on", CLAUDECODE="1")[0] == 1
    code, screen = machine.owner("model", "on", answers=["n"])
    assert code == 1 and all(each in screen for each in ("Purpose", "Sent", "Cost", "$5"))
    assert server.bodies == []


def test_init_asks_and_none_still_keeps_the_model_out(machine, server):
    assert "Learn with this model?" in machine.owner("init", "--no-schedule", "--no-backfill")[1]
    machine.run("sweep", "--model", "none")
    assert server.bodies == []
    assert machine.json("sweep")["model"]["candidates"] == 1


def test_backfill_estimates_and_then_status_and_audit_report(machine, server):
    code, screen = machine.owner("backfill", "--days", "90")
    assert code == 0 and "goes back 12 days" in screen and "after 30 days" in screen
    assert screen.index("about $") < screen.index("[y/N]")
    assert machine.json("backfill")["estimate"]["sessions"] == 0
    # One request reads the session, and one words its card.
    assert (len(server.bodies), machine.json("status")["model"]["spent_week"]) == (2, 0.002)

    assert machine.json("audit")["verdict"] == "incomplete"
    _, screen = machine.owner("audit", answers=["n"])
    assert "Real     0%" in screen and "1 of 1 valid" in screen and "$0.0010 a session" in screen


def test_lessons_are_searched_and_forgotten(machine):
    (added,) = machine.json("lessons", "add", "Grafana runs on the Hetzner box.")
    assert machine.json("lessons", "search", "GRAFANA", "login") == [added]
    assert machine.run("lessons", "forget", added["id"], "typo", check=False).returncode == 1
    machine.run("lessons", "forget", added["id"])
    assert machine.json("lessons", "list") == []
