"""A hand-written check is read as it was meant, or refused with the cause and its line."""

import pytest

from plasticity.domain import PlasticityError
from plasticity.store import learning_file


def parsed(front_matter):
    return learning_file.parse("rule", f"---\n{front_matter}\n---\nMind this.\n")


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("{run: npm}", "needs a `kind`"),
        ("{kind: comand, run: npm}", "did you mean `command`?"),
        ("{kind: command, run: npm, withuot: -x}", "did you mean `without`?"),
        ("{kind: command, run: npm, colour: red}", "no field `colour`; use run"),
        ("{kind: command, run: {a: b}}", "must be text"),
        ("{kind: commit, subject: '(?!x)'}", "no lookaround"),
        ("{kind: commit, max_subject: short}", "whole number"),
        ("{kind: commit, max_subject: [1, 2]}", "one value"),
        ("{kind: reply, has: x, ignore_case: maybe}", "true or false"),
        ("{kind: content, text: x, in: comments and more}", "`in` cannot be"),
        ("{kind: command, run: npm, broken: [{jump: x}]}", "exactly one of prompt"),
        ("{kind: command, run: npm, kept: [{run: x, exti: 1}]}", "did you mean `exit`?"),
        ("npm", "`key: value` pairs"),
    ],
)
def test_a_mistake_is_named(check, message):
    with pytest.raises(PlasticityError) as caught:
        parsed(f"when:\n  check: {check}")
    assert message in str(caught.value)


def test_a_mistake_in_a_later_check_is_given_its_own_line():
    checks = "when:\n  check:\n  - kind: reply\n    has: fine\n  - kind: reply\n    has: '('"
    with pytest.raises(PlasticityError, match="line 7: "):
        parsed(checks)


def test_spellings_of_one_check_are_read_alike():
    clean = parsed("when: {check: [{kind: reply, lacks: [delve], ignore_case: true}]}")
    assert parsed("When:\r\n  CHECK: {Ignore-Case: Yes, lacks: delve, Kind: Reply, has: }") == clean


def test_a_check_pauses_unless_its_file_says_otherwise():
    when = "when: {check: {kind: command, run: npm}}"
    assert parsed(when).action == "pause"
    reminder = parsed(f"{when}\naction: remind")
    assert learning_file.parse("rule", learning_file.render(reminder)).action == "remind"


def test_only_a_file_that_an_older_version_cannot_read_says_format_2():
    whens = ("{command: npm}", "{about: {files: src}}", "{check: {kind: command, run: npm}}")
    heads = [learning_file.render(parsed(f"when: {when}")).split("\n")[1] for when in whens]
    assert heads == ["format: 1", "format: 2", "format: 2"]


def test_at_the_top_a_check_is_refused_and_a_note_of_that_name_is_kept():
    assert parsed("when: always\ncheck: weekly\nabout: tools").meta == {
        "check": "weekly",
        "about": "tools",
    }
    with pytest.raises(PlasticityError, match="indented under `when`"):
        parsed("when: always\ncheck: {kind: command, run: npm}")
