"""From the hub to a spoke, and what the owner approves on a spoke."""

import json
import shutil

import pytest
from msgspec.structs import replace

from plasticity.domain.proposal import FileChange, Proposal
from plasticity.features.sync.feature import sync
from plasticity.features.sync.folder import Key
from plasticity.features.sync.records import Membership
from plasticity.learn import owner
from plasticity.review.apply import apply, last_decided, undo
from plasticity.review.decisions import decide, decision, save_edit
from tests.support import fleet

pytestmark = pytest.mark.slow

ALWAYS = "when: always"


def bundle_path(shared):
    [path] = shared.glob("machines/*/bundle.json")
    return path


def copy_learnings(source, target):
    """As a tool that syncs the whole Claude folder does."""
    shutil.rmtree(target.paths.learnings, ignore_errors=True)
    shutil.copytree(source.paths.learnings, target.paths.learnings)


def test_each_machine_compiles_its_own_snapshot(hub, spoke, shared):
    hub.install()
    spoke.install()
    hub.learn("desk", f"{ALWAYS}\nonly: {{machine: desk}}", "For the desk.")
    hub.learn("laptop", f"{ALWAYS}\nonly: {{machine: laptop}}", "For the laptop.")
    hub.learn("windows", f"{ALWAYS}\nonly: {{os: windows}}", "For Windows.")
    hub.write("unapproved", ALWAYS, "Unapproved.")
    fleet.settle(hub, spoke)
    given = spoke.context("SessionStart")
    assert "desk." in given and "laptop" not in given and "Windows" not in given
    assert "For the desk." not in hub.context("SessionStart")
    assert "For the desk." in (text := bundle_path(shared).read_text()) and "Unapproved" not in text


def test_the_generation_rises_only_with_a_change(hub, spoke):
    before = sync(hub.store).generation
    hub.learn("a", ALWAYS, "A.")
    assert [sync(hub.store).generation for _ in range(2)] == [before + 1] * 2


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("unsigned", "not signed"),
        ("altered", "altered"),
        ("older", "is older"),
        ("other key", "another machine's key"),
        ("truncated", "not arrived whole"),
        ("newer format", "upgrade"),
    ],
)
def test_a_bad_bundle_leaves_the_last_good_one(hub, spoke, shared, damage, reason):
    path = bundle_path(shared)
    older = path.read_bytes()
    hub.learn("good", ALWAYS, "Good.")
    fleet.settle(hub, spoke)
    hub.learn("next", ALWAYS, "Next.")
    sync(hub.store)
    whole = path.read_bytes()
    path.write_bytes(
        {
            "unsigned": json.dumps(json.loads(whole)["content"]).encode(),
            "altered": whole.replace(b"Next.", b"Evil."),
            "older": older,
            "other key": Key.of(spoke.paths.state).seal(Membership(hub.store.db).bundle),
            "truncated": whole[:-9],
            "newer format": whole.replace(b'"format": 1', b'"format": 2'),
        }[damage]
    )
    report = sync(spoke.store)
    assert reason in "".join(report.problems + report.waiting)
    assert fleet.in_force(spoke) == {"good": "Good."}
    fleet.settle(hub, spoke, rounds=1)
    assert fleet.in_force(spoke) == {"good": "Good.", "next": "Next."}


def test_a_bundle_cannot_write_other_files(hub, spoke, shared):
    held = Membership(hub.store.db).bundle
    items = dict.fromkeys(("settings.json", "skills/../../x/SKILL.md", "learnings/../x.md"), "{}")
    forged = replace(held, generation=held.generation + 1, items=items)
    bundle_path(shared).write_bytes(Key.of(hub.paths.state).seal(forged))
    report = sync(spoke.store)
    assert len(report.problems) == 3 and not report.applied
    assert not (spoke.paths.claude / "settings.json").exists()


def test_a_grown_skill_travels_without_hand_edits_and_leaves_on_undo(hub, spoke):
    here, there = (each.paths.claude / "skills/git/SKILL.md" for each in (hub, spoke))
    change = FileChange(str(here), None, "Approved.\n")
    apply(hub.store, [Proposal("git", "grow:git", "grow", "evolve", "A skill.", (change,))], "test")
    fleet.settle(hub, spoke)
    here.write_text("Edited.\n")
    fleet.settle(hub, spoke)
    assert there.read_text() == "Approved.\n"
    here.write_text("Approved.\n")
    undo(hub.store, last_decided(hub.store))
    fleet.settle(hub, spoke)
    assert not there.exists()


def test_a_learning_from_a_spoke_works_there_and_is_proposed_on_the_hub(hub, spoke):
    spoke.learn("tabs", ALWAYS, "Use tabs.")
    fleet.settle(spoke, hub)
    [proposal] = fleet.queue(hub)
    assert "desk" in proposal.reason and not fleet.in_force(hub)
    assert fleet.in_force(spoke) == {"tabs": "Use tabs."}
    hub.approve()
    fleet.settle(hub, spoke)
    assert fleet.in_force(hub) == fleet.in_force(spoke) == {"tabs": "Use tabs."}
    apply(hub.store, [owner.retire(hub.store, "tabs")], "test")
    fleet.settle(hub, spoke)
    assert not fleet.in_force(spoke) and not fleet.queue(hub)


def test_the_hubs_rewording_replaces_the_spokes_words(hub, spoke):
    spoke.learn("tabs", ALWAYS, "Use tabs.")
    fleet.settle(spoke, hub)
    shown = decision(fleet.queue(hub)[0], "approve")
    save_edit(hub.store, shown, f"---\n{ALWAYS}\n---\nUse tabs in Go.\n")
    hub.approve()
    fleet.settle(hub, spoke)
    assert fleet.in_force(spoke) == {"tabs": "Use tabs in Go."}


def test_a_rejection_on_the_hub_leaves_it_on_the_spoke(hub, spoke):
    spoke.learn("tabs", ALWAYS, "Use tabs.")
    fleet.settle(spoke, hub)
    decide(hub.store, [decision(fleet.queue(hub)[0], "reject")], "test")
    fleet.settle(hub, spoke)
    assert fleet.in_force(spoke) == {"tabs": "Use tabs."} and not fleet.queue(hub)


def test_undo_on_a_spoke_passes_over_the_hubs_changes(hub, spoke):
    spoke.learn("tabs", ALWAYS, "Use tabs.")
    hub.learn("pnpm", ALWAYS, "Use pnpm.")
    fleet.settle(spoke, hub)
    undo(spoke.store, last_decided(spoke.store))
    fleet.settle(spoke, hub)
    assert fleet.in_force(spoke) == {"pnpm": "Use pnpm."} and not fleet.queue(hub)


def test_two_learnings_with_one_id_both_survive(hub, spoke):
    spoke.learn("style", ALWAYS, "Use tabs.")
    hub.learn("style", ALWAYS, "Write short commits.")
    fleet.settle(spoke, hub)
    both = {"style": "Write short commits.", "style-2": "Use tabs."}
    assert fleet.in_force(spoke) == both
    hub.approve()
    fleet.settle(hub, spoke)
    assert fleet.in_force(hub) == fleet.in_force(spoke) == both


def test_an_edit_or_a_retirement_on_a_spoke_is_proposed_on_the_hub(hub, spoke):
    hub.learn("a", ALWAYS, "A.")
    hub.learn("b", ALWAYS, "B.")
    fleet.settle(hub, spoke)
    spoke.learn("a", ALWAYS, "Better.")
    apply(spoke.store, [owner.retire(spoke.store, "b")], "test")
    fleet.settle(spoke, hub)
    assert fleet.in_force(spoke) == {"a": "Better."}
    assert [(each.kind, each.id) for each in fleet.queue(hub)] == [("edit", "a"), ("retire", "b")]
    hub.approve()
    fleet.settle(hub, spoke)
    assert fleet.in_force(hub) == fleet.in_force(spoke) == {"a": "Better."}


def test_a_retirement_keeps_a_hand_edit_as_a_proposal(hub, spoke):
    hub.learn("a", ALWAYS, "A.")
    fleet.settle(hub, spoke)
    spoke.write("a", ALWAYS, "Half-written.")
    hub.paths.learning("a").unlink()
    fleet.settle(hub, spoke)
    assert not fleet.in_force(spoke)
    assert [each.text for each in fleet.queue(spoke)] == ["Half-written."]


@pytest.mark.parametrize("files_first", [True, False])
def test_a_synced_learnings_folder_approves_nothing_and_never_flaps(hub, spoke, files_first):
    def retire():
        apply(hub.store, [owner.retire(hub.store, "a")], "test")

    steps = [lambda: hub.learn("a", ALWAYS, "One."), lambda: hub.learn("a", ALWAYS, "Two."), retire]
    for step in steps:
        before = fleet.in_force(spoke)
        step()
        if files_first:
            copy_learnings(hub, spoke)
            assert not sync(spoke.store).applied
            assert fleet.in_force(spoke) == ({} if step is retire else before)
        else:
            fleet.settle(hub, spoke, rounds=1)
        copy_learnings(spoke, hub)
        fleet.settle(hub, spoke)
        assert fleet.in_force(spoke) == fleet.in_force(hub)
        assert not fleet.queue(hub) and not fleet.queue(spoke)
    assert not fleet.in_force(spoke)


def test_an_old_bundle_does_not_overwrite_a_newer_synced_file(hub, spoke):
    hub.learn("a", ALWAYS, "One.")
    sync(hub.store)
    hub.learn("a", ALWAYS, "Two.")
    copy_learnings(hub, spoke)
    sync(spoke.store)
    assert "Two." in spoke.paths.learning("a").read_text() and not fleet.in_force(spoke)
    assert not fleet.settle(hub, spoke)[1].problems
    assert fleet.in_force(spoke) == {"a": "Two."}


def test_a_spokes_learning_that_also_arrives_as_a_file_is_one_proposal(hub, spoke):
    spoke.learn("tabs", ALWAYS, "Use tabs.")
    fleet.settle(spoke, hub)
    copy_learnings(spoke, hub)
    assert [each.id for each in fleet.queue(hub)] == ["tabs"] and not fleet.in_force(hub)
    assert not hub.approve().failed


def test_a_synced_settings_file_keeps_both_machines_guards(hub, spoke):
    def settings(machine):
        return machine.paths.claude / "settings.json"

    hub.install()
    spoke.install()
    spoke.learn("push", "when: {command: git push --force}\naction: block", "Never force-push.")
    shutil.copy(settings(spoke), settings(hub))
    hub.learn("short", ALWAYS, "Be brief.")
    assert settings(hub).read_text() == settings(spoke).read_text()
    assert "Be brief." in hub.context("SessionStart") and not hub.hook_errors()
    assert str(spoke.home) not in settings(spoke).read_text()
