from datetime import datetime

import pytest

from plasticity.domain.health import Check
from plasticity.jobs.weekly import run_weekly
from plasticity.store.runs import Runs

RULE = "Never write release notes in the passive voice."


@pytest.mark.slow
def test_it_prints_each_stage_and_the_next_session_is_told_once(machine):
    machine.install().session().prompt(RULE).say("Understood.").save()
    lines = machine.run("weekly").stdout.splitlines()
    titles = [line.partition(":")[0] for line in lines if line[:1].isupper()]
    named = ["Learn", "Tune", "Grow", "Insights", "Health", "Digest", "Spent in the last 7 days"]
    assert [title for title in titles if title in named] == named
    assert "passive voice" in lines[lines.index("Learn: 1 proposal") + 1]
    week = datetime.now().strftime("%G-W%V")
    assert f"digest {week} is waiting" in machine.hook("SessionStart")["systemMessage"]
    assert "systemMessage" not in machine.hook("SessionStart", "second")


def test_a_stage_that_fails_is_reported_and_stops_no_other(machine, store, monkeypatch):
    def broken(store, model):
        raise KeyError("words from a session")

    monkeypatch.setattr("plasticity.features.skills.tune.tune", broken)
    machine.session().prompt(RULE).say("Understood.").save()
    week = run_weekly(store, lambda _: [Check("backlog", "warn", "Behind.", "plasticity sweep")])
    stages = {each.name: each for each in week.stages}
    assert [name for name, each in stages.items() if each.problem] == ["Tune"]
    assert "KeyError" in stages["Tune"].problem
    assert "words from a session" not in week.problem
    assert "Behind." in stages["Health"].lines[0]
    assert (week.cards, Runs(store).last("weekly").problem) == (1, week.problem)


def test_the_digest_is_named_by_iso_week_and_an_empty_one_is_not_announced(machine, store):
    store.clock = datetime(2027, 1, 3, 17).timestamp
    assert run_weekly(store, lambda _: []).id == "2026-W53"
    assert not list(machine.paths.state.glob("notices/*"))


def test_a_digest_that_has_been_decided_is_not_announced(machine, store):
    machine.install().session().prompt(RULE).say("Understood.").save()
    machine.write("voice", "when: {always: true}", "Be brief.")
    run_weekly(store, lambda _: [])
    machine.approve("voice")
    assert (machine.paths.state / "notices/digest").exists()
    machine.approve()
    assert "is waiting" not in machine.hook("SessionStart")["systemMessage"]


@pytest.mark.slow
def test_the_digest_carries_the_weeks_insights_and_health(machine, store):
    machine.session().prompt(RULE).say("Understood.").save()
    run_weekly(store, lambda _: [])
    Runs(store).save_checks(
        [Check("backlog", "warn", "Far behind.", "plasticity sweep"), Check("spend", "pass", "Low")]
    )
    machine.run("digest", "--html", page := machine.home / "digest.html")
    for shown in (machine.run("digest").stdout, page.read_text(encoding="utf-8")):
        assert "You correct your agent about once a session." in shown
        assert "Far behind." in shown
    assert [each["id"] for each in machine.json("digest")["recap"]["unwell"]] == ["backlog"]
