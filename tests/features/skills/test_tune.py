import time

import pytest

from plasticity.features.skills.grow import grow
from plasticity.features.skills.tune import tune, unused
from plasticity.jobs.sweep import sweep
from plasticity.review.decisions import decide, decision
from plasticity.store import DAY
from tests.support.growing import MIGRATIONS, SKILL, Scripted, approve, learn_all, put, take_back

CORRECTION = "Never tag before the changelog is written."


@pytest.fixture
def skill(machine):
    return put(machine.paths.claude / "skills/release/SKILL.md", SKILL)


def releasing(machine, **fields):
    return machine.session(**fields).prompt("Ship it").call("Skill", skill="release").say("Tagged.")


def tuned(store, model=None):
    sweep(store)
    return tune(store, model)


def test_a_correction_during_a_skill_is_added_to_it(machine, store, skill):
    releasing(machine).prompt(CORRECTION).save()
    (proposal,) = tuned(store)
    assert skill.read_text() == SKILL
    assert approve(store, proposal).applied
    assert skill.read_text() == f"{SKILL}\n## Learned from use\n\n- {CORRECTION}\n"
    assert tune(store) == []
    take_back(store)
    assert skill.read_text() == SKILL


def test_a_correction_after_the_owner_moved_on_is_not(machine, store, skill):
    releasing(machine).prompt("Now draw the logo").say("Done.").prompt(CORRECTION).save()
    assert tuned(store) == []


def test_a_use_continues_across_sweeps(machine, store, skill):
    script = releasing(machine)
    for number in range(30):
        script.call("Read", file_path=f"{number}.md")
    script.save()
    sweep(store)
    script.prompt(CORRECTION).save()
    assert len(tuned(store)) == 1


def test_a_typed_command_counts_as_a_use(machine, store):
    path = put(machine.project / ".claude/commands/ship.md", "Ship the branch.")
    script = machine.session().prompt("<command-name>/ship</command-name>")
    script.say("Tagged.").prompt(CORRECTION).save()
    approve(store, *tuned(store))
    assert path.read_text().startswith("Ship the branch.\n\n## Learned from use")


def test_an_error_that_an_agent_keeps_meeting_is_added_to_it(machine, store):
    path = put(machine.paths.claude / "agents/b.md", "---\nname: builder\n---\nBuild.\n")
    for sessions in (0, 1):
        parent = machine.session().prompt("Build").save()
        parent.subagent("builder").fail("forge all", "error: unknown toolchain nightly").save()
        proposals = tuned(store)
        assert len(proposals) == sessions
    approve(store, *proposals)
    assert "unknown toolchain nightly" in path.read_text()


def test_a_file_that_changed_since_is_left_alone(machine, store, skill):
    releasing(machine).prompt(CORRECTION).save()
    (proposal,) = tuned(store)
    skill.write_text(f"{SKILL}2. Push.\n")
    assert "has changed since" in approve(store, proposal).failed[0][1]
    assert skill.read_text() == f"{SKILL}2. Push.\n"


def test_a_rejected_edit_is_not_offered_again(machine, store, skill):
    releasing(machine).prompt(CORRECTION).save()
    decide(store, [decision(*tuned(store), "reject")], "test")
    releasing(machine).prompt(CORRECTION).save()
    assert tuned(store) == []


def test_a_learning_that_keeps_being_broken_moves_into_the_skill(machine, store, skill):
    machine.learn("order", "when: always", CORRECTION)
    for sessions in (0, 1):
        releasing(machine, at=time.time() + 60).prompt(CORRECTION).save()
        proposals = tuned(store)
        assert len(proposals) == sessions
    assert proposals[0].learnings == ("order",)


def test_an_absorbed_learning_that_keeps_being_broken_goes_to_the_top(machine, store):
    learn_all(machine, MIGRATIONS)
    approve(store, *grow(store))
    for _ in range(2):
        said = "Always give every database migration a rollback step."
        machine.session(at=time.time() + 60).prompt(said).save()
    (proposal,) = tuned(store)
    top = f"## Do not miss\n\n- {MIGRATIONS['reversible']}\n\nThe user approved"
    assert top in proposal.changes[0].after


def test_the_model_turns_a_remark_into_an_instruction(machine, store, skill):
    releasing(machine).prompt("why did you put the oldest entries first?").save()
    assert tuned(store) == []
    model = Scripted(lambda m: {"points": [{**m["notes"][0], "text": "List the newest first."}]})
    tune(store, model)
    (proposal,) = tune(store, model)
    assert proposal.changes[0].after.endswith("- List the newest first.\n")
    assert len(model.requests) == 1


@pytest.mark.slow
def test_an_unused_skill_is_reported_then_archived_and_its_learnings_return(machine, store):
    learn_all(machine, MIGRATIONS)
    approve(store, *grow(store))
    (grown,) = unused(store)
    assert f"Never used: the skill {grown.name}" in machine.run("refine").stdout
    machine.session(at=time.time() + 60).prompt("Hello").save()
    assert tuned(store) == []
    store.clock = lambda: time.time() + 31 * DAY
    assert approve(store, *tune(store)).applied
    assert not grown.path.parent.exists()
    assert not any(each.learning.absorbed_by for each in store.learnings.all())
    take_back(store)
    machine.session().prompt("Go").call("Skill", skill=grown.name).save()
    assert tuned(store) == []
    assert grown.path.read_text() == grown.source
