import time

import pytest

from plasticity.domain.session import Project
from plasticity.features.hygiene.dream import dream, examine
from plasticity.features.skills.grow import grow
from plasticity.jobs.sweep import sweep
from plasticity.review.decisions import decide, decision
from plasticity.review.items import present
from plasticity.review.queue import refresh
from plasticity.runtime.ledger import DELIVERED, Ledger
from plasticity.store import DAY
from tests.support.growing import MIGRATIONS, Scripted, approve, learn_all, put, take_back, tree

HERE = "a" * 12


def later(store, days):
    store.clock = lambda: time.time() + days * DAY


def duplicates(machine):
    machine.learn("one", "when: {keywords: [lint]}", "Run the linter before every commit.")
    machine.learn("two", "when: {command: git commit}", "Always run lint before you commit.")


def test_duplicates_merge_with_all_their_triggers_and_can_be_undone(machine, store):
    duplicates(machine)
    before = tree(machine.paths.home)
    assert approve(store, *dream(store)).applied
    (kept,) = (each.learning for each in store.learnings.all())
    assert (kept.when.keywords, kept.when.command) == (("lint",), ("git commit",))
    assert (machine.paths.home / "archived/learnings/two.md").exists()
    take_back(store)
    assert tree(machine.paths.home) == before


def test_one_choice_said_with_and_without_its_purpose_is_a_duplicate(machine, store):
    machine.learn("one", "when: {keywords: [node]}", "Always use pnpm instead of npm.")
    machine.learn("two", "when: {keywords: [lock]}", "Use pnpm, not npm, to install packages.")
    assert [(p.kind, set(p.learnings)) for p in dream(store)] == [("merge", {"one", "two"})]


def test_the_model_words_a_merge_once(machine, store):
    duplicates(machine)
    model = Scripted(lambda groups: {"points": [{"id": groups[0]["id"], "text": "Lint first."}]})
    dream(store, model)
    (proposal,) = dream(store, model)
    assert (proposal.learning.text, len(model.requests)) == ("Lint first.", 1)


def test_a_global_learning_outlives_a_projects_copy(machine, store):
    machine.learn("a-local", f"when: always\nscope: {HERE}", "Sign every commit.")
    machine.learn("b-global", "when: always", "Sign every commit.")
    approve(store, *dream(store))
    assert [each.learning.id for each in store.learnings.all()] == ["b-global"]


@pytest.mark.parametrize(
    "texts",
    [
        (
            "Run `ruff` on changed Python files before a commit.",
            "Run `mypy` on changed Python files before a commit.",
        ),
        ("Write unit tests for new endpoints.", "Write integration tests for new endpoints."),
    ],
)
def test_rules_that_are_only_worded_alike_are_not_duplicates(machine, store, texts):
    learn_all(machine, dict(zip(("one", "two"), texts, strict=True)))
    assert dream(store) == []


def test_a_contradiction_is_warned_of_at_approval_and_found_later(machine, store):
    machine.learn("yes", "when: always\nlevel: permanent", "Use npm to install packages.")
    machine.write("no", f"when: always\nscope: {HERE}", "Never use npm.")
    (item,) = present(store, refresh(store).proposals)
    assert "contradict yes" in item.warnings[0]
    machine.approve()
    approve(store, *dream(store))
    assert [each.learning.id for each in store.learnings.all()] == ["yes"]


@pytest.mark.parametrize(
    "places", [(f"scope: {HERE}", f"scope: {'b' * 12}"), ("only: {os: macos}", "only: {os: linux}")]
)
def test_learnings_that_never_meet_do_not_contradict(machine, store, places):
    machine.learn("yes", f"when: always\n{places[0]}", "Use npm.")
    machine.learn("no", f"when: always\n{places[1]}", "Never use npm.")
    assert dream(store) == []


@pytest.mark.slow
def test_the_owner_picks_which_side_of_a_contradiction_stays(machine, store):
    learn_all(machine, {"yes": "Use npm.", "no": "Never use npm."})
    store.learnings.update("yes", confidence=0.9)
    dream(store)
    assert machine.owner("review", answers=("f", "2", "a", "y"))[0] == 0
    assert [each.learning.id for each in store.learnings.all()] == ["no"]


def test_a_rejected_finding_stays_away_and_no_longer_costs_health(machine, store):
    duplicates(machine)
    found = examine(store)
    assert {part.name for part in found.health.parts if part.score < 100} == {"duplicates"}
    decide(store, [decision(*found.proposals, "reject")], "test")
    again = examine(store)
    assert (again.proposals, found.health.score, again.health.score) == ([], 80, 100)


def test_idle_learnings_go_stale_but_permanent_ones_and_guards_do_not(machine, store):
    machine.learn("idle", "when: {keywords: [fortran]}", "Indent Fortran by two.")
    machine.learn("kept", "when: {keywords: [cobol]}\nlevel: permanent", "Keep COBOL upper case.")
    machine.learn("guard", "when: {command: shred}\naction: block", "Leave disks alone.")
    later(store, 89)
    assert dream(store) == []
    later(store, 91)
    assert [each.learnings for each in dream(store)] == [("idle",)]


def test_age_lowers_confidence_once_however_often_it_runs(machine, store):
    machine.learn("idle", "when: always", "Indent Fortran by two.")
    machine.learn("kept", "when: always\nlevel: permanent", "Keep COBOL upper case.")
    for days in (120, 150, 150, 151, 240, 240):
        later(store, days)
        dream(store)
    assert {e.learning.id: e.confidence for e in store.learnings.all()} == {
        "idle": 0.6,
        "kept": 0.7,
    }


@pytest.mark.parametrize(
    ("text", "stale"),
    [
        ("Take settings from `config/old.yaml`.", True),
        ("Take settings from `config/app.yaml`.", False),
        ("Run `frobnicate --all` after a schema change.", True),
        ("Run `grep -c x` after a schema change.", False),
        ("Check with `make verify`.", True),
        ("Check with `make test`.", False),
        ("Never commit `secrets.json`.", False),
        ("Prefer the logger to `console.log` in Node.js.", False),
    ],
)
def test_a_learning_that_names_something_gone_is_stale(machine, store, text, stale):
    store.sessions.add_project(Project(id=HERE, name="here", folder=str(machine.project)))
    put(machine.project / "packages/web/config/app.yaml", "")
    put(machine.project / "Makefile", "test:\n")
    machine.learn("named", f"when: always\nscope: {HERE}", text)
    assert ["is gone" in each.text for each in dream(store)] == [True] * stale


def test_learnings_return_when_their_skill_is_deleted(machine, store):
    learn_all(machine, MIGRATIONS)
    approve(store, *grow(store))
    assert dream(store) == []
    next(machine.paths.claude.glob("skills/*/SKILL.md")).unlink()
    dream(store)
    machine.approve()
    assert [each.learning.absorbed_by for each in store.learnings.all()] == [""] * 3


@pytest.mark.parametrize(
    ("when", "fault"),
    [
        ("{keywords: [the, and]}", "is invalid"),
        ("{pattern: '.*'}", "nearly everything"),
        ("{keywords: [fix, code]}", "nearly everything"),
    ],
)
def test_a_faulty_trigger_is_replaced(machine, store, when, fault):
    machine.learn("faulty", f"when: {when}", "Quote Terraform variables.")
    (proposal,) = dream(store)
    assert fault in proposal.text
    approve(store, proposal)
    assert "terraform" in store.learnings.get("faulty").learning.when.keywords
    assert dream(store) == []


def test_triggers_are_judged_by_how_often_they_fired(machine, store):
    texts = {"never": "Indent Fortran.", "ever": "Quote Terraform variables.", "some": "Sort keys."}
    learn_all(machine, texts)
    for number in range(20):
        script = machine.session(at=time.time() + 60).prompt("Hello").save()
        fired = [(DELIVERED, name, 9) for name in ("ever", "some")[: 1 + number % 2]]
        Ledger(str(machine.paths.state), script.session).write("Prompt", "main", "1", fired)
    sweep(store)
    later(store, 31)
    found = {each.learnings[0]: each.text for each in dream(store)}
    assert found.keys() == {"never", "ever"}
    assert "never fired in 20 sessions" in found["never"]
    assert "in 20 of 20 sessions" in found["ever"]


@pytest.mark.slow
def test_the_command_prints_proposals_and_health_apart(machine):
    duplicates(machine)
    machine.write("broken", "when: {pattern: '(a'}", "Broken.")
    assert "broken is invalid" in machine.run("dream").stderr
    assert [each["kind"] for each in machine.json("dream")] == ["merge"]
    assert sum(part["weight"] for part in machine.json("dream", "--health")["parts"]) == 100
