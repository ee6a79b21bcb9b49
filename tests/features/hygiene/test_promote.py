import pytest

from plasticity.features.hygiene.promote import promote
from tests.support.growing import approve, take_back, tree

ONE, TWO = "a" * 12, "b" * 12
TEXT = "Validate request bodies at the boundary."


def hold(machine, name, scope, text=TEXT, trust=0.8, extra=""):
    machine.learn(name, f"scope: {scope}\nwhen: {{keywords: [{name}]}}\n{extra}", text)
    machine.store.learnings.update(name, confidence=trust)


def test_one_meaning_in_two_projects_becomes_one_global_learning(machine, store):
    hold(machine, "edge", ONE, trust=0.9)
    hold(machine, "input", TWO, "Always verify the request body at the boundary.", 0.7)
    before = tree(machine.paths.home)
    assert approve(store, *promote(store)).applied
    (kept,) = (each.learning for each in store.learnings.all())
    assert (kept.scope, kept.text, kept.when.keywords) == ("global", TEXT, ("edge", "input"))
    take_back(store)
    assert tree(machine.paths.home) == before


def test_one_original_id_is_enough(machine, store):
    hold(machine, "edge", ONE)
    hold(machine, "edge-2", TWO, "Parse input once, where it enters.", extra="origin_id: edge")
    (proposal,) = promote(store)
    assert proposal.learnings == ("edge", "edge-2")


@pytest.mark.parametrize(
    "second",
    [
        {"scope": ONE},
        {"scope": TWO, "trust": 0.78},
        {"scope": TWO, "text": f"Never {TEXT.lower()}", "extra": "origin_id: edge"},
    ],
)
def test_one_project_weak_evidence_or_a_quarrel_is_not(machine, store, second):
    hold(machine, "edge", ONE)
    hold(machine, "other", **second)
    assert promote(store) == []


@pytest.mark.slow
def test_promoting_by_id_asks_the_owner_and_only_queues_for_anyone_else(machine, store):
    hold(machine, "edge", ONE, extra="# my note")
    assert machine.json("promote", "edge")[0]["learnings"] == ["edge"]
    assert store.learnings.get("edge").learning.scope == ONE
    assert machine.owner("promote", "edge", "--permanent")[0] == 0
    current = store.learnings.get("edge")
    assert (current.learning.scope, current.learning.level) == ("global", "permanent")
    assert "# my note" in current.source
    assert "already global" in machine.run("promote", "edge", check=False).stderr
