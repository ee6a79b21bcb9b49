"""The slash commands that the hook answers with the command line's output."""

import pytest

from plasticity.hosts.claude.slash import ASSETS
from plasticity.runtime.reports import REPORTS
from tests.support.foreign import instinct, save


@pytest.fixture
def typed(machine):
    machine.install()

    def reply(name, words="", **payload):
        found = machine.hook(
            "UserPromptExpansion", command_name=name, command_args=words, **payload
        )
        return found.get("reason")

    yield reply
    assert machine.hook_errors() == ""


def test_every_command_file_is_answered_with_the_command_that_it_names():
    texts = {path.stem: path.read_text() for path in ASSETS.glob("commands/*.md")}
    assert texts.keys() - {"learn"} == REPORTS.keys()
    for name, command in REPORTS.items():
        assert " ".join(word for word in command.split() if "{" not in word) in texts[name]


def test_a_command_of_someone_elses_is_left_to_the_model(machine, typed):
    assert "default" in typed("packs")
    assert typed("packs", command_source="projectSettings") is None
    path = machine.paths.claude / "commands/packs.md"
    path.write_text(f"{path.read_text()}And sort them.\n")
    assert typed("packs") is None
    machine.install()
    assert "default" in typed("plasticity-packs")


@pytest.mark.slow
def test_words_are_split_as_typed_and_never_run(machine, typed):
    save(machine.home / "Sam's notes/a.md", instinct("tidy"))
    typed("instinct-import", "~/Sam's notes")
    assert len(machine.json("proposals")) == 1
    machine.approve()
    assert "Exported 1" in typed("instinct-export", '"$(touch ran); a.json" --format plasticity')
    assert [path.name for path in machine.project.glob("[!.]*")] == ["$(touch ran); a.json"]
    save(machine.project / "skill.md", "Be brief.")
    assert "Checked 1 file: 0 problems" in typed("check", "@skill.md")
    assert "quote is not closed" in typed("check", '"a.md')
    assert "No other learning tool" in typed("instinct-import")
    assert "Queued for the next run" in typed("evolve", "--a skill that doesn't guess")


@pytest.mark.slow
def test_promote_only_queues_and_observe_takes_flags_or_leaves_prose_to_the_model(machine, typed):
    machine.learn("voice", "when: always", "Be brief.")
    assert "1 proposal queued" in typed("promote", "voice --permanent")
    assert machine.json("show", "voice")["level"] == "confirmed"
    assert typed("observe", "fix --type 'missing index'") == "Recorded 1 event."
    assert typed("observe", "fix for the missing index worked") is None
