"""From candidates to the digest, and what a decision is remembered for."""

from plasticity.jobs.sweep import sweep
from plasticity.review.decisions import decide, decision
from plasticity.review.digest import build_digest
from plasticity.review.queue import refresh

RULE = "Never squash merge commits"


def said(machine, text, folder=None):
    machine.session(folder).prompt(text).save()
    sweep(machine.store)
    return refresh(machine.store).proposals


def test_rewordings_merge_and_raise_confidence(machine):
    (once,) = said(machine, RULE)
    (twice,) = said(machine, "Please never squash the merge commits!")
    assert (twice.id, twice.sessions) == (once.id, 2)
    assert twice.confidence > once.confidence


def test_a_rejected_proposal_returns_only_with_new_evidence(machine, store):
    (proposal,) = said(machine, RULE)
    decide(store, [decision(proposal, "reject")], "test")
    assert refresh(store).proposals == []
    assert [each.id for each in said(machine, RULE)] == [proposal.id]


def test_new_evidence_raises_confidence_and_leaves_the_bytes(machine, store):
    (proposal,) = said(machine, RULE)
    machine.approve()
    before = store.learnings.get(proposal.id)
    assert said(machine, RULE) == []
    after = store.learnings.get(proposal.id)
    assert (after.source, after.confidence > before.confidence) == (before.source, True)


def test_what_is_already_said_is_dropped_but_its_opposite_is_not(machine):
    (machine.project / "CLAUDE.md").write_text(
        "# Style\n\n- Name interfaces after their role.\n- Sort imports."
    )
    (machine.paths.claude / "rules").mkdir(parents=True)
    (machine.paths.claude / "rules/git.md").write_text("Do not squash merge commits.")
    said(machine, "Always name interfaces after their role")
    said(machine, RULE)
    assert [each.text for each in said(machine, "Never sort imports")] == ["Never sort imports."]


def test_weak_evidence_asks_and_harm_is_locked(machine):
    machine.session().say("Done").prompt("use tuples instead of lists").save()
    weak, harmful = sorted(said(machine, "Always push with --force"), key=lambda p: p.confidence)
    assert (weak.advice, weak.confidence < 0.5) == ("ask", True)
    assert (harmful.advice, bool(harmful.locked)) == ("reject", True)


def test_the_digest_has_at_most_fifteen_cards_best_first(machine, store):
    for number in range(20):
        for _ in range(4 if number == 7 else 2):
            script = machine.session().fail(f"old{number} x", f"sh: old{number}: command not found")
            script.bash(f"new{number} x").save()
    sweep(store)
    digest = build_digest(store)
    assert (len(digest.cards), digest.waiting) == (15, 5)
    assert "old7" in digest.cards[0].title


def test_a_trigger_that_will_be_refused_says_so_on_its_card(machine, store):
    machine.write("peek", "when: {pattern: '(?<=x)y'}", "Look behind.")
    proposal = build_digest(store).cards[0].items[0].proposal
    assert (proposal.advice, "no lookaround" in proposal.reason) == ("reject", True)


def test_a_card_warns_when_its_project_is_gone(machine, store):
    said(machine.install(), "Always name interfaces after their role", machine.home / "moved")
    (warning,) = build_digest(store).cards[0].items[0].warnings
    assert "moved, is gone" in warning
