import pytest

from plasticity.domain import slug
from plasticity.domain.learning import Finish, Learning, Trigger
from plasticity.rules.implied import enforced


def read(text):
    return enforced(Learning(id="rule", text=text, when=Trigger(always=True)))


@pytest.mark.parametrize(
    ("text", "edited", "run"),
    [
        ("After editing `src/**`, run `pytest` before stopping", "src/**", "pytest"),
        ("Always run `buf generate` after changing *.proto files.", "*.proto", "buf generate"),
        ("run go test ./... before saying you're done", "**", "go test ./..."),
    ],
)
def test_words_can_ask_for_a_finish_check(text, edited, run):
    assert read(text).when.finish == Finish(edited=(edited,), run=run)


@pytest.mark.parametrize("path", ["generated/", "package-lock.json", "db/*.sql"])
def test_words_can_guard_a_file_against_edits_only(path):
    learning = read(f"Don't edit {path} by hand.")
    assert (learning.when.path, learning.action) == ((path,), "pause")
    assert "Edit" in learning.when.tools
    assert "Read" not in learning.when.tools


@pytest.mark.parametrize(
    "text",
    [
        "Run the tests before you finish",
        "Run pytest before committing",
        "Don't run pytest before stopping",
        "If the schema changed, run pytest before stopping",
        "Never edit tests",
        "Never edit schema.sql without a migration",
    ],
)
def test_anything_less_plain_stays_a_reminder(text):
    assert read(text).when == Trigger(always=True)


def test_an_id_keeps_its_negation():
    assert slug("Don't add comments") == "not-add-comments"
    assert slug("Use pnpm instead of npm") == "pnpm-not-npm"
