import pytest

from plasticity import features
from plasticity.domain import PlasticityError, budget
from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.paths import Paths
from plasticity.domain.proposal import FileChange, Move, Proposal
from plasticity.learn import owner
from plasticity.review.apply import apply, last_decided, undo
from plasticity.review.decisions import decide, decision
from plasticity.review.queue import refresh
from plasticity.store import Store

ALWAYS = "when: {always: true}"


def test_an_overflow_is_refused_with_the_choices_and_stops_no_other(machine, store):
    machine.learn("first", ALWAYS, "a" * 1500)
    machine.write("second", ALWAYS, "b" * 600)
    machine.write("third", ALWAYS, "Short.")
    outcome = machine.approve()
    ((name, reason),) = outcome.failed
    assert (name, [each.id for each in outcome.applied]) == ("second", ["third"])
    assert "Shorten" in reason
    assert "first (1500)" in reason
    assert budget.used(each.learning for each in store.in_force()) <= 2000


def test_learnings_that_never_meet_do_not_share_the_budget(machine):
    machine.learn("mac", f"{ALWAYS}\nonly: {{os: macos}}", "a" * 1500)
    machine.write("windows", f"{ALWAYS}\nonly: {{os: windows}}", "b" * 1500)
    assert machine.approve().failed == []


def test_a_file_that_changes_after_it_was_shown_is_not_approved(machine, store):
    machine.write("rule", ALWAYS, "Shown.")
    (shown,) = refresh(store).proposals
    machine.write("rule", ALWAYS, "Swapped.")
    assert decide(store, [decision(shown, "approve")], "test").failed
    refresh(store)
    assert decide(store, [decision(shown, "approve")], "test").failed
    assert store.in_force() == []


def test_a_decision_stores_the_bytes_time_and_channel(machine, store):
    machine.write("rule", ALWAYS, "Text.").write_bytes(
        b"\xef\xbb\xbf---\r\nwhen: always\r\n---\r\nText."
    )
    store.clock = lambda: 1234
    machine.approve()
    approved = store.learnings.get("rule")
    assert approved.source.encode() == machine.paths.learning("rule").read_bytes()
    assert (approved.approved_at, approved.channel, approved.confidence) == (1234, "test", 0.7)


def test_a_taken_id_gets_a_suffix_and_keeps_its_origin(machine, store):
    machine.learn("Rule", ALWAYS, "One.")
    apply(
        store,
        [owner.add(store, Learning(id="rule", text="Two.", when=Trigger(always=True)))],
        "test",
    )
    assert store.learnings.get("rule-2").learning.origin_id == "rule"


def test_a_proposal_is_applied_whole_or_not_at_all(machine, store):
    first, blocked = machine.home / "first.md", machine.home / "file/second.md"
    blocked.parent.write_text("a file, where a folder is needed")
    changes = tuple(FileChange(path=str(path), before=None, after="x") for path in (first, blocked))
    proposal = Proposal(id="p", key="p", kind="grow", source="test", text="", changes=changes)
    assert apply(store, [proposal], "test").failed
    assert not first.exists()


def test_undo_moves_back_and_leaves_a_later_hand_edit(machine, store):
    folder, note = machine.home / "old", machine.home / "note.md"
    folder.mkdir()
    changes = {
        "move": Move(path=str(folder), to=f"{folder}-moved"),
        "write": FileChange(path=str(note), before=None, after="x"),
    }
    apply(
        store,
        [
            Proposal(id=n, key=n, kind="grow", source="test", text="", changes=(c,))
            for n, c in changes.items()
        ],
        "test",
    )
    note.write_text("mine")
    outcome = undo(store, last_decided(store))
    assert ([each.id for each in outcome.undone], outcome.failed[0][0]) == (["move"], "write")
    assert (folder.is_dir(), note.read_text()) == (True, "mine")


@pytest.mark.slow
def test_without_the_database_the_files_come_back_for_review(machine):
    machine.learn("one", ALWAYS, "One.")
    machine.close()
    machine.paths.database.unlink()
    assert machine.json("list") == []
    assert [each["id"] for each in machine.json("proposals")] == ["one"]


def test_another_claude_folder_cannot_retire_everything(machine):
    machine.learn("one", ALWAYS, "One.")
    other = machine.home / "other"
    with pytest.raises(PlasticityError, match="PLASTICITY_STATE"):
        Store(
            Paths(machine.home, other, other / "plasticity", machine.paths.state),
            features.installed,
        )
