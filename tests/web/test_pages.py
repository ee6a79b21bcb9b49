import pytest

from plasticity.domain import sha256
from plasticity.review.decisions import decision
from plasticity.review.queue import refresh

ALWAYS = "when: {always: true}"


def approvals(store):
    return {
        each.id: {"proposal": each.id, "hash": each.hash, "verdict": "approve"}
        for each in refresh(store).proposals
    }


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "plasticity sweep"),
        ("/learnings", "/learn"),
        ("/insights", "plasticity sweep"),
        ("/health", "plasticity init"),
        ("/audit", "plasticity sweep"),
    ],
)
def test_an_empty_page_says_what_to_run(visit, path, advice):
    answer = visit().get(path)
    assert answer.status_code == 200
    assert advice in answer.text


def test_a_group_action_cannot_take_in_a_locked_item(machine, store, visit):
    machine.write("risky", ALWAYS, "Commit with --no-verify when hooks are slow.")
    owner, marks = visit(), list(approvals(store).values())
    assert "risky" in owner.post("/decisions", {"decisions": marks, "group": True}).json["refused"]
    assert store.proposals.staged() == []
    assert owner.post("/decisions", {"decisions": marks}).json["refused"] == {}


def test_apply_leaves_out_what_was_staged_behind_the_page(machine, store, visit):
    machine.write("seen", ALWAYS, "Indent with tabs.")
    machine.write("unseen", ALWAYS, "Keep answers brief.")
    seen = approvals(store)["seen"]
    store.proposals.stage(decision(store.proposals.get("unseen"), "approve"))
    visit().post("/apply", [seen])
    assert [each.learning.id for each in store.learnings.all()] == ["seen"]


def test_undo_does_not_take_back_a_later_change(machine, store, visit):
    machine.write("first", ALWAYS, "Indent with tabs.")
    owner = visit()
    receipt = owner.post("/apply", list(approvals(store).values())).json["receipt"]
    machine.learn("second", ALWAYS, "Keep answers brief.")
    assert owner.post(f"/undo/{receipt}").status_code == 409
    assert store.learnings.count() == 2


def test_invisible_characters_are_shown(machine, visit):
    machine.write("hidden", ALWAYS, "Indent\u202e with tabs.")
    assert '<p class="text">Indent\\u202e with tabs.</p>' in visit().get("/").text


def test_an_edit_on_the_page_does_not_overwrite_one_made_by_hand(machine, store, visit):
    machine.learn("tabs", ALWAYS, "Indent with tabs.")
    source = store.learnings.get("tabs").source
    path = machine.write("tabs", ALWAYS, "Indent with care.")
    edit = {"id": "tabs", "hash": sha256(source), "source": source.replace("tabs", "spaces")}
    assert "edited by hand" in visit().post("/learnings/edit", edit).json["problem"]
    assert "care" in path.read_text()


def test_learnings_are_filtered(machine, visit):
    machine.learn("tabs", f"{ALWAYS}\ndomain: style", "Indent with tabs.")
    machine.learn("rebase", f"{ALWAYS}\ndomain: git", "Rebase before merging.")
    text = visit().get("/learnings?domain=git&start=x&order=none").text
    assert "Rebase before" in text and "Indent with" not in text


@pytest.mark.parametrize("body", [None, [], {"decisions": [{"proposal": 1}]}, "\ud800"])
def test_a_malformed_request_is_explained(visit, body):
    answer = visit().post("/decisions", body)
    assert answer.status_code == 400
    assert "not understood" in answer.json["problem"]


def test_health_reports_a_repair_and_every_page_a_corrupt_database(machine, visit):
    machine.install().learn("brief", "when: always", "Be brief.")
    machine.close()
    machine.paths.snapshot.write_bytes(b"")
    assert "guards may have been off" in visit().get("/health").text
    machine.paths.database.write_bytes(b"x" * 4096)
    for path in ("/", "/health", "/learnings"):
        answer = visit().get(path)
        assert answer.status_code == 503 and "plasticity restore" in answer.text
