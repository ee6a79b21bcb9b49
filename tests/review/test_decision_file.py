import json

import pytest

from plasticity.domain import PlasticityError
from plasticity.domain.proposal import Decision
from plasticity.review.decision_file import SIZE_LIMIT, already_staged, stage_file
from plasticity.review.queue import refresh

ALWAYS = "when: {always: true}"


@pytest.fixture
def made(machine):
    for name, text in (("tabs", "Indent with tabs."), ("brief", "Keep answers brief.")):
        machine.write(name, ALWAYS, text)
    return {
        each.id: {"proposal": each.id, "hash": each.hash, "verdict": "approve"}
        for each in refresh(machine.store).proposals
    }


def exported(*decisions):
    return json.dumps({"format": 1, "decisions": decisions}, indent=2)


@pytest.mark.slow
def test_without_the_owner_it_only_stages(machine, store, made):
    (path := machine.home / "decisions.json").write_text(exported(*made.values()))
    done = machine.run("apply", path, "--json", check=False)
    assert done.returncode == 1 and "/learn apply" in done.stderr
    assert sorted(json.loads(done.stdout)["staged"]) == ["brief", "tabs"]
    assert machine.owner("apply", answers=("n",))[0] == 1
    assert store.learnings.count() == 0
    assert machine.owner("apply")[0] == 0
    assert store.learnings.count() == 2


@pytest.mark.slow
def test_stale_and_invalid_decisions_are_named_and_the_rest_applied(machine, store, made):
    path = machine.home / "decisions.json"
    path.write_text(exported(*made.values(), {"proposal": "odd", "verdict": "maybe"}, 7))
    machine.write("tabs", ALWAYS, "Indent with tabs, and more.")
    code, screen = machine.owner("apply", path)
    assert code == 1
    assert all(w in screen for w in ("Stale: tabs", "Invalid: odd", "Invalid: decision 4"))
    assert [each.learning.id for each in store.learnings.all()] == ["brief"]


def test_a_staged_decision_that_went_stale_is_reported_once(store, made):
    store.proposals.stage(Decision(proposal="tabs", verdict="approve", hash="of other words"))
    assert [len(already_staged(store).stale) for _ in range(2)] == [1, 0]


def test_an_edit_is_checked_and_can_be_read_twice(store, made):
    good = {**made["tabs"], "source": f"---\n{ALWAYS}\n---\nIndent with spaces.\n"}
    bad = {**made["brief"], "source": f"---\n{ALWAYS}\nlevel: high\n---\nBe brief.\n"}
    for _ in range(2):
        staging = stage_file(store, exported(good, bad).encode())
        assert [each.proposal for each in staging.staged] == ["tabs"]
        assert [(name, why[:6]) for name, why in staging.invalid] == [("brief", "line 3")]
    assert store.proposals.get("tabs").text == "Indent with spaces."


def test_two_verdicts_on_one_proposal_are_not_guessed_between(store, made):
    both = exported(made["tabs"], {**made["tabs"], "verdict": "reject"}, *[made["brief"]] * 2)
    staging = stage_file(store, both.encode())
    assert [each.proposal for each in staging.staged] == ["brief"]
    assert [name for name, _ in staging.invalid] == ["tabs"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(store, made, encoding):
    text = exported({**made["tabs"], "verdict": "Approve"}).replace("\n", "\r\n")
    assert len(stage_file(store, text.encode(encoding)).staged) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!doctype html>", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"cards": []}', "no list"),
        (b'{"format": 2, "decisions": []}', "Upgrade"),
        (b" " * (SIZE_LIMIT + 1), "8 MiB"),
    ],
    ids=["html", "nested", "other", "newer", "huge"],
)
def test_another_file_is_refused_with_the_cause(store, content, cause):
    with pytest.raises(PlasticityError, match=cause):
        stage_file(store, content)
