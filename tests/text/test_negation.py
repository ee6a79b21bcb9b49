import pytest

from plasticity.text import negation


@pytest.mark.parametrize(
    ("clause", "asked", "ruled_out"),
    [
        ("Don’t squash", "", "squash"),
        ("Use tabs rather than spaces", "Use tabs", "spaces"),
        ("Don't forget the changelog", "Don't forget the changelog", ""),
        ("Never push without testing", "Never push without testing", ""),
        ("Note the knot", "Note the knot", ""),
    ],
)
def test_a_clause_splits_into_what_it_asks_for_and_rules_out(clause, asked, ruled_out):
    assert [part.strip() for part in negation.split(clause)] == [asked, ruled_out]
