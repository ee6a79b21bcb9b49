import pytest
from msgspec.structs import replace

from plasticity.domain.learning import Trigger
from plasticity.install.doctor.checks import checks_hold
from plasticity.review.items import present
from plasticity.review.queue import refresh


@pytest.mark.parametrize(
    "when",
    [
        "{path: '“.env”'}",
        "{path: '*.pem, *.key'}",
        "{path: $HOME/.ssh}",
        "{path: Edit(dist/**)}",
        r"{path: '.*\.lock$'}",
        "{path: '!src/'}",
        "{path: .env, tools: Bash}",
        "{path: .env, tools: Edti}",
        r"{command: 'rm\s+-rf'}",
        "{command: ^terraform destroy}",
        "{command: git push.*--force}",
    ],
)
def test_a_guard_that_can_never_fire_is_refused(machine, when):
    machine.write("guard", f"when: {when}\naction: block", "Leave it.")
    ((_, reason),) = machine.approve().failed
    assert "never fire" in reason


@pytest.mark.parametrize(
    "when",
    [
        "{path: 'src/**/*.{ts, tsx}'}",
        "{path: 'app/(shop)/[id]/$slug.tsx'}",
        "{path: ~/.ssh, tools: [read, write_file, 'mcp__files__*']}",
    ],
)
def test_unusual_triggers_that_can_fire_are_approved(machine, when):
    machine.learn("guard", f"when: {when}\naction: block", "Leave it.")


def test_a_reminder_is_advised_against_and_the_doctor_names_an_approved_guard(machine, store):
    machine.write("quiet", "when: {keywords: [the, it]}", "Be brief.")
    (item,) = present(store, refresh(store).proposals)
    assert item.proposal.advice == "reject" and "never fire" in item.warnings[0]

    machine.learn("guard", "when: {path: .env}\naction: block", "Leave it.")
    old = store.learnings.get("guard")
    store.learnings.put(replace(old, learning=replace(old.learning, when=Trigger(path=("!a",)))))
    assert checks_hold(store)[::2] == ("fail", "plasticity edit guard")
