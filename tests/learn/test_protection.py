"""Upkeep takes no guard, prohibition or permanent learning away in a bulk approval."""

import pytest
from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.features.hygiene.dream import dream
from plasticity.features.impact import trials
from plasticity.features.skills.grow import grow
from plasticity.review.queue import refresh
from plasticity.text import negation
from plasticity.text.likeness import Meaning
from tests.support.growing import approve

ALWAYS = "when: {always: true}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do not drop tables.", True),
        ("Tests must not reach the network.", True),
        ("No binaries in the repository.", True),
        ("Editing the lock file is forbidden.", True),
        ("Niemals direkt deployen.", True),
        ("Use ruff, not flake8.", False),
        ("Don't forget the changelog.", False),
    ],
)
def test_what_counts_as_a_prohibition(text, expected):
    assert negation.forbids(text) is expected


@pytest.mark.parametrize(
    ("ban", "other", "expected"),
    [
        ("Never print tokens.", "Print token counts.", False),
        ("Never commit secrets.", "Commit the secret scanner settings.", False),
        ("Never print tokens.", "Print tokens while debugging.", True),
    ],
)
def test_a_banned_thing_is_not_a_noun_that_it_qualifies(ban, other, expected):
    assert Meaning(ban).contradicts(Meaning(other)) is expected


@pytest.mark.parametrize(
    ("head", "old", "new", "noun"),
    [
        (ALWAYS, "Never squash commits.", "Always squash commits.", "a prohibition"),
        ("when: {command: pip}\naction: pause", "Install with uv.", "Install with pip.", "a guard"),
        (ALWAYS, "Indent with tabs.", "Indent with spaces.", ""),
    ],
)
def test_archiving_a_protection_is_locked(machine, store, head, old, new, noun):
    machine.learn("old", head, old)
    later = store.now() + 60
    store.clock = lambda: later
    machine.learn("new", ALWAYS, new)
    (proposal,) = dream(store)
    assert proposal.locked == (noun and f"it removes old, which is {noun}")
    store.proposals.put(replace(proposal, locked=""))  # As an earlier version queued it.
    assert refresh(store).proposals[0].locked == proposal.locked


@pytest.mark.slow
def test_a_form_that_archives_a_protection_is_not_approved_in_bulk(machine, store):
    machine.learn("ban", f"{ALWAYS}\nlevel: permanent", "Never squash commits.")
    machine.learn("squash", ALWAYS, "Always squash commits.")
    assert [proposal.locked for proposal in dream(store)] == [""]
    assert "which is locked" in machine.owner("approve", "--all", "--as", "keep squash")[1]
    assert store.learnings.count() == 2


@pytest.mark.parametrize("form", ["skill", "agent", "rule"])
def test_growing_leaves_protections_with_the_hook(machine, store, form):
    machine.install()
    texts = {
        "signed": ("level: permanent", "Sign every git commit."),
        "pushed": ("", "Never rebase a pushed git branch."),
        "small": ("", "Keep each git commit small."),
        "named": ("", "Name a git branch after its ticket."),
    }
    for name, (level, text) in texts.items():
        machine.learn(name, f"{ALWAYS}\ndomain: git\n{level}", text)
    (proposal,) = grow(store)
    assert not proposal.locked and approve(store, proposal, form).applied
    context = machine.context("SessionStart", source="startup")
    assert all(texts[name][1] in context for name in ("signed", "pushed"))
    assert ("Keep each git commit small." in context) is (form == "rule")
    assert grow(store) == []


@pytest.mark.slow
def test_a_trial_refuses_a_security_rule_and_warns_of_another_protection(machine, store):
    counted = "prevents: {command: git stash}"
    machine.learn("keys", f"{ALWAYS}\n{counted}", "Do not print secrets.")
    with pytest.raises(PlasticityError, match="never held back"):
        trials.check(store, store.learnings.get("keys"))
    machine.learn("stash", f"when: {{command: git stash}}\naction: pause\n{counted}", "Commit.")
    assert "Safety warning: this is a guard" in machine.owner("trial", "start", "stash")[1]
