import pytest

from plasticity.text.likeness import Meaning


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Use npm.", "Never use npm.", True),
        ("Always use npm for installing packages.", "Don't use npm here; use pnpm.", True),
        ("Use tabs for indentation.", "Indent with spaces.", True),
        ("Use pnpm, not npm.", "Use npm instead of pnpm.", True),
        ("Mock the database in tests.", "Avoid mocking the database.", True),
        ("Indent with 2 spaces.", "Indent with 4 spaces.", True),
        ("Prefer named exports over default.", "Prefer default exports over named.", True),
        ("Use lodash for utilities.", "You shouldn't use lodash for utilities.", True),
        ("Never use axios for paged admin queries.", "For paged admin queries use ky.", False),
        ("Never squash, as we bisect steps daily.", "Squash, so logs stay tidy and short.", True),
        ("Prefer pnpm over npm.", "Never use npm.", False),
        ("Keep port 80 open.", "Keep port 443 open.", False),
        ("Use pnpm, not npm.", "Never use npm.", False),
        ("Use pnpm to install packages.", "Never use npm to install packages.", False),
        ("Never commit secrets to git.", "Commit to git often.", False),
        ("When npm fails, read its log.", "Never use npm.", False),
        ("Do not push without running the tests.", "Run the tests before you push.", False),
        ("Never skip the tests.", "Run the tests.", False),
        ("Don't forget to update the changelog.", "Update the changelog.", False),
        ("Never push to main.", "Push to a feature branch and open a PR against main.", False),
    ],
)  # fmt: skip
def test_only_rules_that_cannot_both_be_followed_contradict(one, other, expected):
    assert Meaning(one).contradicts(Meaning(other)) is expected
    assert Meaning(other).contradicts(Meaning(one)) is expected


def test_one_word_in_common_is_no_contradiction_between_longer_rules():
    ban = Meaning("Solve flaky builds yourself instead of passing them to me.")
    assert not ban.contradicts(Meaning("Pass long searches, audits and migrations to a subagent."))
