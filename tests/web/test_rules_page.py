from plasticity.jobs.sweep import sweep
from tests.support.foreign import save


def test_the_page_charts_a_broken_rule_and_queues_its_check(machine, store, visit):
    assert "No instruction file here" in visit().get("/rules").text
    save(machine.project / "CLAUDE.md", "- Never run `git stash`.\n- Keep <b>names</b> short.")
    machine.session().prompt("Go").bash("git stash push -m '<i>x</i>'").save()
    sweep(store)
    owner = visit()
    shown = owner.get("/rules").text
    assert "1 of 2 rules was broken" in shown
    assert "broken in 1 of 1 chance</title>" in shown
    assert "&lt;b&gt;names" in shown
    assert "&lt;i&gt;x" in shown
    assert owner.post("/rules/enforce").json == {"queued": 1}
    assert not store.in_force()
    assert owner.get("/rules?project=none").status_code == 404
