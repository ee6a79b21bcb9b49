"""The decision that is carried out, or taken back, is the one that the owner made."""

import json

import pytest

from plasticity.app.decisions import last_change, stage
from plasticity.domain.proposal import FileChange, Proposal
from plasticity.review.apply import undo
from plasticity.review.decisions import decide, decision
from plasticity.review.digest import CARD_LIMIT, build_digest
from plasticity.review.queue import refresh

ALWAYS = "when: {always: true}"
ATTENDED = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ATTENDED": "1"}
TEXTS = {"tabs": "Indent with tabs.", "brief": "Keep answers brief.", "french": "Log in French."}


@pytest.fixture
def queue(machine, store):
    for name, text in TEXTS.items():
        machine.write(name, ALWAYS, text)
    return {proposal.id: proposal for proposal in refresh(store).proposals}


def statuses(store):
    return {proposal.id: proposal.status for proposal in refresh(store).proposals}


def in_force(store):
    return sorted(approved.learning.id for approved in store.in_force())


def learn(machine, words):
    event = {"command_name": "learn", "command_args": words, "env": ATTENDED}
    return " ".join(machine.hook("UserPromptExpansion", **event)["reason"].split())


def test_undo_walks_back_through_decisions_of_every_kind(store, queue):
    for name, verdict in (("tabs", "approve"), ("brief", "defer"), ("brief", "reject")):
        decide(store, [decision(store.proposals.get(name), verdict)], "test")
    seen = []
    for _ in range(3):
        undo(store, last_change(store))
        seen.append((statuses(store).get("brief"), in_force(store)))
    assert seen == [("deferred", ["tabs"]), ("pending", ["tabs"]), ("pending", [])]


def test_one_undo_takes_back_all_that_was_decided_together(store, queue):
    decide(store, map(decision, queue.values(), ("approve", "reject", "defer")), "test")
    assert len(undo(store, last_change(store)).undone) == 3
    assert statuses(store) == dict.fromkeys(TEXTS, "pending")


@pytest.mark.slow
@pytest.mark.parametrize("words", ["undo", "undo last", "undo brief"])
def test_learn_undo_names_the_rejection_and_leaves_the_approval(machine, store, queue, words):
    machine.install().approve("tabs")
    learn(machine, "reject brief")
    assert "Undone: the rejection of add brief Keep answers brief." in learn(machine, words)
    assert (in_force(store), statuses(store)["brief"]) == (["tabs"], "pending")


@pytest.mark.slow
def test_saying_no_to_a_file_of_decisions_keeps_nothing_of_it(machine, store, queue):
    source = f"---\n{ALWAYS}\n---\nIndent with spaces.\n"
    made = [
        {"proposal": "tabs", "hash": queue["tabs"].hash, "verdict": "approve", "source": source},
        {"proposal": "brief", "hash": queue["brief"].hash, "verdict": "reject"},
    ]
    (path := machine.home / "decisions.json").write_text(json.dumps({"decisions": made}))
    code, screen = machine.owner("apply", path, answers=("n",))
    assert code == 1 and "Indent with spaces." in screen
    assert (store.proposals.open(), store.proposals.staged()) == (list(queue.values()), [])


@pytest.mark.slow
@pytest.mark.parametrize("way", ["all", "card", "review", "learn"])
def test_approving_all_leaves_a_staged_rejection_and_deferral(machine, store, queue, way):
    stage(store, [decision(queue["brief"], "reject"), decision(queue["french"], "defer")])
    if way == "learn":
        learn(machine.install(), "")
        screen = learn(machine, "approve all")
    elif way == "review":
        screen = machine.owner("review", answers=("a",))[1]
    else:
        named = "--all" if way == "all" else build_digest(store).cards[0].id
        screen = machine.owner("approve", named)[1]
    assert "Skipped brief, which has your rejection staged" in screen
    assert (in_force(store), len(store.proposals.staged())) == (["tabs"], 2)


def test_a_staged_decision_is_shown_however_many_better_cards_come(machine, store, queue):
    stage(store, [decision(queue["tabs"], "approve")])
    store.proposals.offer(
        Proposal(
            **dict.fromkeys(("id", "key", "text", "theme"), f"n{number}"),
            kind="grow",
            source="test",
            changes=(FileChange(str(machine.home / f"{number}.md"), None, "Words."),),
            sessions=50,
        )
        for number in range(CARD_LIMIT + 1)
    )
    digest = build_digest(store)
    staged = [i.proposal.id for card in digest.cards for i in card.items if i.summary()["staged"]]
    assert (len(digest.cards), staged, digest.waiting) == (CARD_LIMIT, ["tabs"], 4)


def test_rejecting_a_hand_edit_restores_the_file_and_keeps_the_edit(machine, store):
    machine.learn("tabs", ALWAYS, "Indent with tabs.")
    approved = machine.paths.learning("tabs").read_bytes()
    edit = (path := machine.write("tabs", ALWAYS, "Indent with spaces.")).read_bytes()
    outcome = decide(store, [decision(refresh(store).proposals[0], "reject")], "test")
    copy = machine.paths.home / "archived/rejected/tabs.md"
    assert (path.read_bytes(), copy.read_bytes(), statuses(store)) == (approved, edit, {})
    assert str(copy) in outcome.notes[0]

    undo(store, last_change(store))
    assert (path.read_bytes(), copy.exists(), statuses(store)) == (edit, False, {"tabs": "pending"})
    decide(store, [decision(store.proposals.get("tabs"), "reject")], "test")
    path.write_bytes(edit)
    assert statuses(store) == {"tabs": "pending"}
