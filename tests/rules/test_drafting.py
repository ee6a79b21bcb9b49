import json

import pytest

from plasticity.jobs.model_sweep import model_sweep
from plasticity.llm.model import ModelError
from plasticity.review.queue import refresh
from plasticity.rules.drafting import Drafts, Wording, draft
from plasticity.rules.repository import Repository
from tests.support.scripted_model import ScriptedModel

RULE = Wording("The fleet is not yours to reshape.", "global")
NOWHERE = Repository.of({})


def answer(run="kubectl scale", broken="kubectl scale deploy/a", **fields):
    examples = [
        {"check": 0, "expect": expect, "steps": [{"do": "run", "text": line}]}
        for expect, line in (("broken", broken), ("kept", "kubectl get pods"))
    ]
    checks = [{"kind": "command", "run": [run]}]
    return {"rules": [{"id": "1", "checks": checks, "examples": examples, **fields}]}


def drafted(store, *answers, rule=RULE):
    model = ScriptedModel(*answers)
    problem = draft(store, model.agreed(store), [rule], NOWHERE)
    return Drafts(store).compile(rule, NOWHERE), model.requests, problem


def test_a_sound_draft_is_kept_and_never_paid_for_again(store):
    made, requests, _ = drafted(store, answer())
    assert (made.checks[0]["run"], made.action, len(requests)) == (["kubectl scale"], "pause", 1)
    assert drafted(store, answer())[:2] == (made, [])


def test_a_draft_that_fails_its_examples_gets_one_repair(store):
    made, requests, _ = drafted(store, answer(run="kubectl"), answer())
    (repair,) = json.loads(requests[1].material)["rules"]
    assert "`kubectl get pods`" in repair["problems"][0]
    assert made.checks[0]["run"] == ["kubectl scale"]


def test_a_draft_that_fails_twice_is_no_check(store):
    made, requests, _ = drafted(store, answer(run="kubectl"))
    assert (made.checks, len(requests)) == ((), 2)
    assert "unsound" in made.reason


def test_what_it_would_have_stopped_is_shown_to_the_model(machine, store):
    machine.session().prompt("go").bash("kubectl scale deploy/web").save()
    machine.run("sweep")
    _, requests, _ = drafted(store, answer())
    assert "deploy/web" in json.loads(requests[1].material)["rules"][0]["past_stops"][0]


@pytest.mark.parametrize("reply", [{"rules": []}, ModelError("invalid", "no JSON")])
def test_the_grammars_check_outlives_a_useless_answer(store, reply):
    made, _, problem = drafted(store, reply, rule=Wording("Never run `git stash`.", "global"))
    assert (made.checks[0]["run"], problem) == (["git stash"], "")


def test_an_outage_is_reported_and_the_rule_is_asked_about_later(store):
    assert "down" in drafted(store, ModelError("unavailable", "it is down"))[2]
    assert drafted(store, answer())[0].checks


def test_a_learning_that_only_reminds_gets_its_check_as_a_card(machine, store):
    machine.learn("fleet", "when: {always: true}", RULE.text)
    model_sweep(store, ScriptedModel(answer()).agreed(store))
    (card,) = refresh(store).proposals
    assert (card.learnings, card.learning.when.check[0]["run"]) == (("fleet",), ["kubectl scale"])
    assert not store.learnings.get("fleet").learning.when.check
