import time

import pytest

from plasticity.jobs.sweep import sweep
from plasticity.review.digest import build_digest
from plasticity.review.queue import refresh


def say(machine, words, later=60):
    script = machine.session(at=time.time() + later)
    script.prompt("go").edit("a.py").say("Done.").prompt(words).save()
    sweep(machine.store)
    return refresh(machine.store).proposals


@pytest.fixture
def approved(machine):
    (card,) = say(machine, "Always indent Python files with tabs", later=-600)
    machine.approve(card.id)
    return machine.store.learnings.get(card.id)


@pytest.mark.parametrize(
    "again",
    [
        "From now on, add docstrings to every public function",
        "public functions must have docstrings",
    ],
)
def test_what_was_rejected_does_not_return_in_other_words(machine, store, again):
    (card,) = say(machine, "Always add docstrings to public functions")
    store.proposals.settle(card, "reject", "terminal")
    assert say(machine, again) == []
    assert len(say(machine, "Never add docstrings to public functions", later=120)) == 1


def test_a_disputed_learning_loses_confidence_once_and_may_be_retired(machine, store, approved):
    (card,) = say(machine, "that rule about tabs is wrong")
    refresh(store)
    name = approved.learning.id
    assert (card.kind, card.learnings) == ("retire", (name,))
    assert store.learnings.get(name).confidence == pytest.approx(approved.confidence - 0.2)
    machine.approve(card.id)
    assert (store.learnings.all(), refresh(store).proposals) == ([], [])


def test_a_dispute_that_gives_the_right_rule_is_an_edit(machine, store, approved):
    (card,) = say(machine, "The tabs rule is outdated. Indent Python files with spaces.")
    machine.approve(card.id)
    assert [a.learning.text for a in store.learnings.all()] == ["Indent Python files with spaces."]
    assert refresh(store).proposals == []


@pytest.mark.parametrize("said", ["that eslint rule about tabs is wrong", "that rule is wrong"])
def test_a_dispute_about_something_else_changes_nothing(machine, store, approved, said):
    assert say(machine, said) == []
    assert store.learnings.all() == [approved]


def test_reversing_a_rule_replaces_it(machine, store, approved):
    (card,) = say(machine, "From now on, indent Python files with spaces")
    assert (card.kind, card.learnings) == ("edit", (approved.learning.id,))
    machine.approve(card.id)
    assert [a.learning.text for a in store.learnings.all()] == ["Indent Python files with spaces."]
    assert refresh(store).proposals == []


def test_of_two_opposite_cards_only_the_later_is_shown(machine):
    say(machine, "Always use npm for installing")
    cards = say(machine, "Always use pnpm for installing", later=120)
    assert [card.text for card in cards] == ["Always use pnpm for installing."]


def test_the_digest_counts_what_is_doubtful_and_prices_a_model(machine, store):
    assert say(machine, "no, use the blue one") == []
    doubtful = build_digest(store).doubtful
    assert (doubtful.count, doubtful.sessions, doubtful.dollars) == (1, 1, 0.0045)
    assert "plasticity model on" in doubtful.sentence
