import pytest

from plasticity.domain import PlasticityError, budget
from plasticity.features.skills.grow import GrowOptions, grow
from plasticity.review import decisions
from plasticity.review.decisions import decide, decision
from plasticity.review.queue import refresh
from plasticity.runtime.project import project_id
from plasticity.text import front_matter
from tests.support.growing import MIGRATIONS, Scripted, approve, learn_all, put, take_back, tree


@pytest.fixture
def cluster(machine):
    learn_all(machine, MIGRATIONS, when="{always: true}")
    (proposal,) = grow(machine.store)
    return proposal


def test_related_learnings_cluster_and_strangers_in_their_domain_do_not(machine, store):
    learn_all(machine, MIGRATIONS, when="{always: true}")
    strangers = {"csv": "Open CSV exports as UTF-8.", "tz": "Store timestamps in UTC."}
    learn_all(machine, {**strangers, "money": "Hold prices as cents."}, when="{always: true}")
    (proposal,) = grow(store)
    assert set(proposal.learnings) == set(MIGRATIONS)


def test_two_subjects_in_one_domain_make_two_clusters(machine, store):
    texts = {
        "a1": "Use pytest fixtures instead of setUp methods.",
        "a2": "Parametrize pytest tests rather than looping inside a test.",
        "a3": "Mark slow tests with a pytest marker.",
        "b1": "In Playwright, select elements by role.",
        "b2": "Wait for a Playwright locator rather than sleeping.",
        "b3": "Record a Playwright trace when a test fails.",
    }
    learn_all(machine, texts, "domain: testing", "always")
    found = sorted(sorted(each.learnings) for each in grow(store))
    assert found == [["a1", "a2", "a3"], ["b1", "b2", "b3"]]


def test_a_shared_topic_relates_learnings_that_share_no_word(machine, store):
    texts = {"a": "Keep each commit small.", "b": "Rebase daily.", "c": "Never push to main."}
    learn_all(machine, texts, "domain: git", "always")
    assert [sorted(each.learnings) for each in grow(store)] == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("domain", "texts"),
    [
        ("database", ("Index each foreign key.", "Write in a transaction.", "Name each column.")),
        ("gradle", ("Pin Gradle plugins.", "Keep the Gradle daemon on.", "Check in Gradle locks.")),
    ],
)
def test_learnings_about_their_own_domain_are_related(machine, store, domain, texts):
    members = dict(zip("abc", texts, strict=True))
    learn_all(machine, {**members, "d": "Answer in Spanish."}, f"domain: {domain}", "always")
    (proposal,) = grow(store)
    assert sorted(proposal.learnings) == ["a", "b", "c"]
    assert proposal.id == f"grow-{domain}-conventions"


def test_a_cluster_needs_three_members_of_one_domain(machine, store):
    *two, last = MIGRATIONS.items()
    learn_all(machine, dict(two))
    learn_all(machine, dict([last]), "domain: other")
    assert grow(store) == []


@pytest.mark.parametrize(("trust", "found"), [(0.6, 1), (0.59, 0)])
def test_a_cluster_needs_a_mean_confidence(machine, store, trust, found):
    learn_all(machine, MIGRATIONS)
    for name in MIGRATIONS:
        store.learnings.update(name, confidence=trust)
    assert len(grow(store)) == found


@pytest.mark.parametrize("form", ["skill", "command", "agent"])
def test_a_file_is_written_only_on_approval_and_can_be_undone(machine, store, cluster, form):
    before = tree(machine.paths.claude)
    assert not list(machine.paths.claude.glob(f"{form}s"))
    assert approve(store, cluster, form).applied
    (path,) = machine.paths.claude.glob(f"{form}s/**/*.md")
    fields, body = front_matter.split(path.read_text())
    assert "Use when" in fields["description"]
    assert "migration" in fields["description"]
    assert all(text in body for text in MIGRATIONS.values())
    assert budget.used(each.learning for each in store.learnings.all()) == 0
    assert grow(store) == []
    take_back(store)
    assert tree(machine.paths.claude) == before


def test_a_passive_rule_replaces_its_members(store, cluster):
    approve(store, cluster, "rule")
    (rule,) = (each.learning for each in store.learnings.all())
    assert rule.passive
    assert rule.when.always
    assert all(text in rule.text for text in MIGRATIONS.values())


@pytest.mark.slow
def test_a_projects_cluster_grows_in_the_project_or_is_promoted(machine, store):
    learn_all(machine, MIGRATIONS, f"scope: '{project_id(str(machine.project))}'")
    (listed,) = machine.json("evolve")
    proposal = store.proposals.get(listed["id"])
    assert proposal.changes[0].path.startswith(str(machine.project / ".claude/skills"))
    (proposal,) = grow(store, options=GrowOptions(user_scope=True))
    assert proposal.changes[0].path.startswith(str(machine.paths.claude / "skills"))
    approve(store, proposal, "promote")
    assert {each.learning.scope for each in store.learnings.all()} == {"global"}


def test_enriching_keeps_the_owners_own_link_and_line_ends(machine, store):
    source = "---\r\ndescription: Write a schema migration\r\n---\r\nSee https://a.invalid/b\r\n"
    path = put(machine.paths.claude / "skills/db/SKILL.md", source)
    learn_all(machine, MIGRATIONS)
    (proposal,) = grow(store)
    assert approve(store, proposal, "enrich").applied
    assert path.read_bytes().startswith(source.encode())
    assert f"- {MIGRATIONS['backfill']}\r\n".encode() in path.read_bytes()
    assert store.learnings.get("backfill").learning.absorbed_by == "skill:db"


def test_a_name_that_the_owner_uses_is_left_to_them(machine, store, cluster):
    name = cluster.id.removeprefix("grow-")
    put(machine.paths.claude / f"commands/{name}.md", "Mine.")
    (proposal,) = grow(store)
    assert f"{name}-2" in proposal.changes[0].path


def test_unsafe_text_is_refused_by_line_until_it_is_edited(machine, store):
    learn_all(machine, {**MIGRATIONS, "guide": "Follow the migration guide at https://a.invalid/m"})
    (proposal,) = grow(store)
    text = decisions.editable(proposal)
    line = next(n for n, each in enumerate(text.split("\n"), 1) if "https" in each)
    assert f"unsafe-content: line {line} holds a link" in proposal.locked
    for form in ("", "agent", "rule"):
        assert "unsafe-content" in approve(store, proposal, form).failed[0][1]
    shown, safe = decision(proposal, "approve"), text.replace(" at https://a.invalid/m", ".")
    with pytest.raises(PlasticityError, match="line 2 holds a grant"):
        decisions.save_edit(store, shown, safe.replace("---\n", "---\nallowed-tools: Bash\n", 1))
    with pytest.raises(PlasticityError, match="needs a `description`"):
        decisions.save_edit(store, shown, safe.replace("description:", "about:"))
    decisions.save_edit(store, shown, safe)
    (edited,) = grow(store)
    assert not edited.locked
    assert approve(store, edited).applied
    assert next(machine.paths.claude.glob("skills/*/SKILL.md")).read_text() == safe


def test_a_skipped_cluster_does_not_return_for_one_more_member(machine, store, cluster):
    decide(store, [decision(cluster, "reject")], "test")
    machine.learn("lock", "when: always\ndomain: data", "Take no table lock in a schema migration.")
    assert grow(store) == []


@pytest.mark.slow
def test_an_idea_gathers_what_is_known_about_it(machine, store):
    learn_all(machine, {"reversible": MIGRATIONS["reversible"], "tz": "Store timestamps in UTC."})
    machine.run("evolve", "--idea", "Plan the rollback of a migration")
    assert store.proposals.open() == []
    (proposal,) = grow(store)
    assert proposal.learnings == ("reversible",)
    assert approve(store, proposal).applied
    assert grow(store) == []


@pytest.mark.slow
def test_the_order_in_which_the_agent_works_grows_into_nothing(machine):
    store = machine.configure("[learn]\nmin_observations_to_analyze = 0")
    for _ in range(3):
        script = machine.session().prompt("Ship it")
        for step in ("lint", "check", "build", "package", "publish"):
            script.bash(f"just {step}")
        script.save()
    machine.run("sweep")
    refresh(store)
    assert grow(store) == []
    assert refresh(store).proposals == []


def answer(text):
    point = {"id": "backfill", "text": text}
    points = [point, {"id": "new", "text": "MADE-UP"}]
    return lambda _: {"name": "Safe Steps", "title": "T", "description": "D", "points": points}


def test_the_model_rewords_once_and_can_neither_drop_nor_add_a_point(store, cluster):
    model = Scripted(answer("Backfill in batches."))
    grow(store, model)
    (proposal,) = grow(store, model)
    text = proposal.changes[0].after
    assert len(model.requests) == 1
    assert "name: safe-steps" in text
    assert "- Backfill in batches." in text
    assert MIGRATIONS["reversible"] in text
    assert "MADE-UP" not in text


def test_the_models_words_pass_the_filter_too(store, cluster):
    (proposal,) = grow(store, Scripted(answer("First run !`date`.")))
    assert "inline shell execution" in proposal.locked


def test_a_failing_model_leaves_the_plain_words(store, cluster):
    assert grow(store, Scripted(lambda _: None)) == [cluster]


@pytest.mark.slow
def test_the_walk_offers_each_form_by_its_letter(machine, cluster):
    code, screen = machine.owner("review", answers=("A", "a", "y"))
    assert code == 0, screen
    assert "[S]kill, [C]ommand, [A]gent, passive [R]ule, [X] to skip" in screen
    assert list(machine.paths.claude.glob("agents/*.md"))


@pytest.mark.slow
def test_the_walk_takes_an_edit_before_it_approves_unsafe_text(machine):
    learn_all(machine, {**MIGRATIONS, "guide": "Follow the migration guide at https://a.invalid/m"})
    machine.run("evolve")
    machine.program("mend", 'grep -v https "$1" > "$1.new"; mv "$1.new" "$1"')
    code, screen = machine.owner("review", answers=("S", "a", "e", "a", "y"), EDITOR="mend")
    assert code == 0, screen
    assert "cannot be approved until you edit" in screen
    assert "https" not in next(machine.paths.claude.glob("skills/*/SKILL.md")).read_text()


@pytest.mark.slow
def test_x_skips_a_cluster(machine, store, cluster):
    assert machine.owner("review", answers=("X", "y"))[0] == 0
    assert grow(store) == []
    assert not any(each.learning.absorbed_by for each in store.learnings.all())
