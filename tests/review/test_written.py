"""Every way to write a learning meets the same checks, and its text goes when it does."""

import pytest

from plasticity.app import decisions, learnings, owner
from plasticity.domain import PlasticityError
from plasticity.domain.session import Project
from plasticity.jobs.rotate import rotate
from plasticity.learn.projects import project_of
from plasticity.review import decisions as deciding
from plasticity.review.items import present
from plasticity.review.queue import refresh
from plasticity.store import DAY
from tests.support.secrets import made_up

ALWAYS = "when: always"
OWNER = owner.page(started_by_owner=True)
SECRETS = {secret.kind: secret for secret in made_up()}


def by_file(machine, head, text):
    machine.write("rule", head, text)
    return refresh(machine.store).proposals[0]


def by_card_editor(machine, head, text):
    proposal = by_file(machine, ALWAYS, "Be brief.")
    return deciding.edited(machine.store, proposal, f"---\n{head}\n---\n{text}\n")


def by_edit(machine, head, text):
    machine.learn("rule", ALWAYS, "Be brief.")
    return learnings.edit(machine.store, "rule", f"---\n{head}\n---\n{text}\n")


def by_import(machine, head, text):
    (path := machine.home / "rule.md").write_text(f"---\nformat: 1\n{head}\n---\n{text}\n")
    machine.run("import", path)
    return machine.store.proposals.open()[0]


def stored(machine):
    files = [*machine.paths.state.glob("plasticity.db*"), *machine.paths.state.glob("backups/*")]
    return b"".join(path.read_bytes() for path in files).decode("latin-1")


@pytest.mark.parametrize("write", [by_file, by_card_editor, by_edit, by_import])
@pytest.mark.parametrize(
    ("head", "named"),
    [("enabled: false", "`enabled`"), ("scope: '0123456789ab'", "0123456789ab")],
)
def test_an_unknown_key_or_project_is_named_on_the_card(machine, store, write, head, named):
    (item,) = present(store, [write(machine, f"{ALWAYS}\n{head}", "Prefer small pure functions.")])
    assert named in item.warnings[0] and item.proposal.advice != "approve"


@pytest.mark.parametrize("write", [by_file, by_card_editor, by_edit])
def test_a_projects_name_is_a_scope(machine, store, write):
    store.sessions.add_project(shop := project_of(str(machine.repository("shop"))))
    proposal = write(machine, f"{ALWAYS}\nscope: Shop  # ours", "Price in cents.")
    assert decisions.apply(store, [proposal], OWNER).applied
    assert store.learnings.get("rule").learning.scope == shop.id
    assert refresh(store).proposals == []


@pytest.mark.slow
def test_a_card_repeats_that_an_imported_project_was_not_found(machine, store):
    store.sessions.add_project(Project(id="0" * 12, name="other"))
    head = "id: cents\ntrigger: when pricing\nconfidence: 0.9\nscope: project\nproject_name: till"
    (path := machine.home / "cents.yaml").write_text(
        f"---\n{head}\n---\n## Action\nPrice in cents."
    )
    machine.run("import", path)
    card = " ".join(machine.run("digest").stdout.split())
    assert "till was not found" in card and "Recommended" not in card and "KEEP-" not in card


@pytest.mark.parametrize("write", [by_card_editor, by_edit])
@pytest.mark.parametrize("kind", ["github", "slash"])
def test_a_secret_typed_in_an_editor_is_masked(machine, store, write, kind):
    (item,) = present(store, [write(machine, ALWAYS, f"Deploy so: {SECRETS[kind].text}")])
    assert not SECRETS[kind].is_in(repr(item)) and "was masked" in item.warnings[0]


@pytest.mark.slow
def test_add_masks_a_secret_and_refuses_one_in_a_trigger(machine):
    secret = SECRETS["github"]
    assert machine.owner("add", f"Use {secret.text}", "--always")[0] == 0
    assert "seems to hold" in machine.owner("add", "No.", "--command", f"gh {secret.text}")[1]
    assert not secret.is_in(stored(machine) + str(list(machine.paths.learnings.iterdir())))


def test_a_file_with_a_secret_is_named_and_never_stored(machine, store):
    machine.write("rule", ALWAYS, SECRETS["pair"].text)
    assert "seems to hold a secret" in refresh(store).problem_with("rule")
    assert not SECRETS["pair"].is_in(stored(machine))


def test_an_example_is_only_flagged_and_goes_for_good_when_retired(machine, store):
    proposal = by_file(machine, ALWAYS, "Locally the password is swordfish")
    assert "may hold a secret" in present(store, [proposal])[0].warnings[0]
    machine.approve()
    rotate(store)
    assert decisions.apply(store, [learnings.retire(store, "rule")], OWNER).notes
    assert "swordfish" not in stored(machine)
    assert "deleted" in decisions.undo(store, decisions.last_change(store), OWNER).failed[0][1]


@pytest.mark.parametrize("verdict", ["", "approve", "reject"])
def test_text_is_deleted_with_its_file(machine, store, verdict):
    proposal = by_file(machine, ALWAYS, "Bill Umbrella Holdings monthly.")
    if verdict:
        decisions.decide(store, [deciding.decision(proposal, verdict)], OWNER)
    machine.paths.learning("rule").unlink()
    refresh(store)
    assert "Umbrella" not in stored(machine)


def test_a_retired_text_expires(machine, store):
    for name in ("Umbrella", "Initech"):
        machine.learn(name, ALWAYS, f"Bill {name} Holdings monthly.")
    decisions.apply(store, [learnings.retire(store, "Umbrella")], OWNER)
    later = store.now() + 31 * DAY
    store.clock = lambda: later
    rotate(store)
    store.db.empty_log()
    assert [f"{name} Holdings" in stored(machine) for name in ("Umbrella", "Initech")] == [0, 1]


def test_an_unknown_project_name_is_refused(machine):
    with pytest.raises(PlasticityError, match="plasticity projects"):
        by_edit(machine, f"{ALWAYS}\nscope: nowhere", "Price in cents.")
