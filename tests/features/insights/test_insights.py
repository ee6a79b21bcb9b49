import time

import pytest

from plasticity.features.insights.report import findings, insights
from plasticity.features.insights.usage import Period, Usage
from plasticity.jobs.sweep import sweep
from plasticity.store.lean_log import LeanLog
from plasticity.store.spend import Spend

DAY = 86_400
NOON = time.time() // DAY * DAY - DAY / 2


def history(machine):
    """Three sessions, 20, 10 and 0 days before yesterday, of four calls each."""
    for days, folder in (
        (20, machine.project),
        (10, machine.project),
        (0, machine.repository("b")),
    ):
        script = machine.session(folder, NOON - days * DAY).prompt("Build the report")
        script.fail("make report", "make: *** No rule to make target 'report'").bash("ls")
        script.reject("Never print to stderr.", command="echo x").save()
        script.subagent("Explore").prompt("Look").call("Grep", pattern="x").save()
    sweep(machine.store, machine.paths.transcripts)


def test_the_figures_add_up_and_outlive_the_lean_log(machine, store):
    history(machine)
    LeanLog(store.db).expire(1, store.now() + 5 * DAY)
    usage = insights(store).usage
    assert [(n, p.calls) for n, p in enumerate(usage.periods) if p.sessions] == [
        *((0, 4), (10, 4), (20, 4))
    ]
    assert (usage.subagent_share, usage.total.corrections_per_session) == (0.25, 1)
    assert [(u.name, u.sessions, u.calls) for u in usage.projects] == [
        ("project", 2, 8),
        ("b", 1, 4),
    ]
    assert usage.periods[-1].split["calls_by_project"] == {"b": 4}
    assert {u.name: u.error_rate for u in usage.commands} == {"make": 1, "ls": 0, "echo": 1}
    # What the owner turned down recurs too, but is no error.
    assert [(e.where, e.times, e.sessions, e.seconds) for e in usage.errors] == [("make", 3, 3, 6)]
    assert insights(store, days=15).usage.total.sessions == 2


def test_what_was_injected_and_spent_is_counted(machine, store):
    machine.install().learn("tabs", "when: {always: true}", "Indent with tabs.")
    machine.context("SessionStart", source="startup")
    Spend(store.db).reserve(store.now(), "run", "extract", 0.25)
    total = insights(store).usage.total
    assert total.injected == store.firings.totals()["tabs"].characters > 0
    assert total.spend == 0.25


def test_only_a_clear_change_in_corrections_is_called_a_trend():
    def headline(before, after):
        periods = [Period("", "May", steered=20, corrections=n) for n in (before, after)]
        return findings(Usage("month", periods, [], [], [], [], [], [], 0))[0].headline

    assert "less than you used to" in headline(40, 10)
    assert "more than you used to" in headline(10, 40)
    assert "about once a session" in headline(22, 18)


@pytest.mark.slow
def test_the_command_leads_with_three_findings(machine):
    assert "plasticity sweep" in machine.run("insights").stdout
    history(machine)
    lines = machine.run("insights").stdout.splitlines()
    assert lines[0] == "1. One error came back in 3 sessions."
    assert lines[4] == "3. Subagents make 25% of all tool calls."
    assert machine.json("insights")["tool_calls"] == 12
