from plasticity.features.feedback.events import AgentEvents
from plasticity.features.feedback.proposals import feedback
from plasticity.jobs.sweep import sweep
from tests.features.feedback.test_feedback import FINDING, observe

OPTIONS = [{"label": "Redis (Recommended)"}, {"label": "Postgres"}]
QUESTION = {"header": "Job queue", "question": "Which store?", "options": OPTIONS}


def answering(machine, answer):
    output = f'User has answered your questions: "Which store?"="{answer}". You can now continue.'
    machine.session().prompt("Add jobs").call(
        "AskUserQuestion", output, questions=[QUESTION]
    ).save()


def planning(machine, words):
    return machine.session().prompt("Plan it").reject(words, "ExitPlanMode", plan="# Jobs\n1. Go")


def test_a_choice_against_the_recommended_option_reaches_the_main_thread(machine, store):
    machine.install()
    for answer in ("Postgres", "Redis (Recommended)", "what would it cost?", "Postgres"):
        answering(machine, answer)
    sweep(store)
    assert [event.chosen for event in AgentEvents(store.db).all()] == ["Postgres"] * 2
    assert feedback(store) == []
    answering(machine, "Postgres")
    sweep(store)
    (proposal,) = feedback(store)
    machine.approve(proposal.id)
    assert 'recommend "Postgres", not "Redis"' in machine.context("SessionStart", source="startup")


def test_plans_that_are_sent_back_for_one_thing_are_a_pattern(machine, store):
    for words in ("Add a rollback step", "where is the rollback step?", "Rename the flag", ""):
        planning(machine, words).save()
    planning(machine, "").prompt("It needs a rollback step too").save()
    sweep(store)
    assert len(AgentEvents(store.db).all()) == 4
    (proposal,) = feedback(store)
    assert '"Add a rollback step"' in proposal.text


def test_a_recurring_finding_reaches_the_writer_as_a_check_or_a_reminder(machine, store):
    machine.install()
    observe(machine, *[{**FINDING, "type": "bare except"}, {**FINDING, "file": "api/net.py"}] * 5)
    feedback(store)
    machine.approve()

    def writing(name, content):
        given = {"file_path": str(machine.project / name), "content": content}
        return machine.hook("PreToolUse", tool_name="Write", tool_input=given)

    assert writing("notes.md", "Hello") == {}
    assert "unbounded retry" in str(writing("a.py", "x = 1"))
    stopped = writing("b.py", "try:\n    go()\nexcept:\n    pass\n")
    assert stopped["hookSpecificOutput"]["permissionDecision"] == "deny"
