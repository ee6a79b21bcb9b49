import pytest

from plasticity.domain import PlasticityError
from plasticity.features.sync import roles
from plasticity.features.sync.bundle import name_successor
from plasticity.features.sync.feature import sync
from plasticity.features.sync.records import Membership
from plasticity.features.sync.status import overview
from plasticity.review.decisions import decide, decision
from plasticity.store.lean_log import LeanLog
from tests.support import fleet

ALWAYS = "when: always"


def role(machine):
    return Membership(machine.store.db).role


@pytest.mark.slow
def test_only_the_owner_can_join(hub, shared, new_machine):
    hub.learn("a", ALWAYS, "A.")
    sync(hub.store)
    desk = new_machine("desk")
    assert desk.run("sync", "join", shared, check=False, input="y\n").returncode == 1
    assert desk.owner("sync", "join", shared, answers=["n"])[0] == 1
    assert not role(desk) and not fleet.in_force(desk)
    assert desk.owner("sync", "join", shared)[0] == 0
    assert fleet.in_force(desk) == {"a": "A."}


def test_a_folder_has_one_hub_and_never_holds_the_state(hub, shared, new_machine):
    desk = new_machine("desk")
    with pytest.raises(PlasticityError, match="laptop is already the hub"):
        roles.become_hub(desk.store, shared)
    with pytest.raises(PlasticityError, match="holds the state folder"):
        roles.become_hub(desk.store, desk.home)
    before = overview(hub.store)
    fleet.start(hub, shared)
    assert overview(hub.store) == before


@pytest.mark.slow
def test_the_hub_moves_and_a_spoke_that_was_off_follows(hub, spoke, shared, new_machine):
    third = new_machine("third")
    fleet.join(third, shared)
    hub.learn("kept", ALWAYS, "Kept.")
    hub.learn("dropped", ALWAYS, "Dropped.")
    for machine in (hub, spoke, third):
        fleet.correct(machine)
    fleet.correct(third, "Never use tabs.")
    fleet.settle(third, spoke, hub)
    [tabs] = [each for each in fleet.queue(hub) if "tabs" in each.text]
    decide(hub.store, [decision(tabs, "reject")], "test")

    assert hub.owner("sync", "move", "desk")[0] == 0
    fleet.settle(spoke, hub)
    assert (role(hub), role(spoke)) == ("spoke", "hub")
    spoke.paths.learning("dropped").unlink()
    spoke.learn("new", ALWAYS, "New.")
    fleet.settle(spoke, hub, third)
    assert fleet.in_force(hub) == fleet.in_force(third) == {"kept": "Kept.", "new": "New."}
    assert [(each.text, each.sessions) for each in fleet.queue(spoke)] == [(fleet.RULE, 3)]
    assert LeanLog(spoke.store.db).calls() == 4

    name_successor(spoke.store, roles.find_spoke(spoke.store, "laptop").id)
    assert not any(each.problems for each in fleet.settle(spoke, third, hub))
    hub.learn("back", ALWAYS, "Back.")
    fleet.settle(hub, spoke, third)
    assert "back" in fleet.in_force(third) and LeanLog(hub.store.db).calls() == 4


@pytest.mark.slow
def test_a_lost_hub_is_replaced_only_for_those_who_confirm(hub, spoke, shared, new_machine):
    third = new_machine("third")
    fleet.join(third, shared)
    hub.learn("kept", ALWAYS, "Kept.")
    sync(hub.store)
    assert spoke.owner("sync", "init", shared, "--take-over")[0] == 0
    spoke.learn("new", ALWAYS, "New.")
    fleet.settle(spoke, third)
    assert fleet.in_force(third) == {"kept": "Kept."}
    assert "also acts as a hub" in overview(third.store).problems[0]
    for machine in (third, hub):
        fleet.join(machine, shared)
        assert fleet.in_force(machine) == {"kept": "Kept.", "new": "New."}


def test_a_removed_spoke_is_no_longer_read_and_can_join_again(hub, spoke, shared):
    hub.learn("a", ALWAYS, "A.")
    fleet.settle(hub, spoke)
    roles.remove(hub.store, roles.find_spoke(hub.store, "DESK"))
    fleet.correct(spoke)
    sync(spoke.store)
    assert not sync(hub.store).ingested
    assert [each.role for each in overview(hub.store).machines] == ["hub", "removed"]
    assert "has removed this machine" in sync(spoke.store).problems[0]
    assert not role(spoke) and fleet.in_force(spoke) == {"a": "A."}
    assert len(overview(hub.store).machines) == 1
    fleet.join(spoke, shared)
    assert sync(hub.store).ingested == 1


def test_a_hub_restored_from_a_backup_still_rises(hub, spoke, tmp_path):
    hub.store.db.copy_to(tmp_path / "backup.db")
    for name in "ab":
        hub.learn(name, ALWAYS, "Before.")
        fleet.settle(hub, spoke)
    hub.close()
    (tmp_path / "backup.db").replace(hub.paths.database)
    hub.learn("c", ALWAYS, "After.")
    fleet.settle(hub, spoke)
    assert list(fleet.in_force(spoke)) == ["a", "b", "c"]


def test_a_check_reaches_a_spoke_whole_and_holds_there(hub, spoke):
    spoke.install()
    hub.learn("a", "when: {check: {kind: command, run: helm delete, kept: helm ls}}", "A.")
    fleet.settle(hub, spoke)
    assert spoke.store.learnings.get("a").learning == hub.store.learnings.get("a").learning
    reply = spoke.hook("PreToolUse", tool_name="Bash", tool_input={"command": "helm del x"})
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
