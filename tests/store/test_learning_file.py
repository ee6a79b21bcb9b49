import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Finish, Learning, Only, Prevents, Trigger
from plasticity.store.learning_file import parse, render
from plasticity.text.front_matter import dump, load

CLEAN = """---
level: permanent
scope: 000123456789
when:
  keywords: [no, "on", 3.10]
  command: git push --force
action: block
only: {os: macos}
---
Never force-push.

Use a lease.
"""


def test_only_when_is_required():
    learning = parse("a", "---\nwhen: {always: true}\n---\nBe brief.")
    assert (learning.level, learning.scope, learning.action) == ("confirmed", "global", "remind")


def test_values_stay_as_typed():
    learning = parse("a", CLEAN)
    assert (learning.scope, learning.when.keywords) == ("000123456789", ("no", "on", "3.10"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN + "\n\n",
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("level: permanent", "Level: Permanent").replace("os: macos", "OS: Darwin"),
    ],
)
def test_the_way_it_was_saved_makes_no_difference(saved):
    assert parse("a", saved) == parse("a", CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("action:", "acton:", "line 7: unknown key `acton`; did you mean `action`"),
        ("block", "forbid", "line 7: `action` is one of"),
        ("  command", "command", "line 6: `command` must be indented under `when`"),
        ("command: git push --force", "phrase: push", "line 7: `block` needs a"),
        ("macos", "beos", "line 8: unknown os"),
        ("000123456789", "shop", "line 3: `scope` is"),
        ("level: permanent", "format: 3", "line 2: format 3 needs a newer"),
        ("{os: macos}", "{os: macos", "invalid YAML"),
        ("git push --force", "*.py", "line 6: "),
        ("---\nlevel", "level", "line 1: the file must start with front matter"),
        ("Use a lease.", "x" * 3000, "the limit is 3,000"),
        ("{os: macos}", "[" * 5000, "nested deeper"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    with pytest.raises(PlasticityError) as caught:
        parse("a", CLEAN.replace(old, new))
    assert message in str(caught.value)


WORD = st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"]), min_size=1, max_size=20)
WORD = (
    (WORD | st.sampled_from(["no", "~", "---", "1e3", "a: b", ": a", "#x", "*"]))
    .map(str.strip)
    .filter(bool)
)
WORDS = st.lists(WORD, min_size=1, max_size=3).map(tuple)


@given(
    st.builds(
        Learning,
        id=st.just("a"),
        text=WORDS.map("\n".join),
        when=st.builds(
            Trigger, keywords=WORDS, command=WORDS, finish=st.builds(Finish, edited=WORDS, run=WORD)
        ),
        scope=st.sampled_from(["global", "000000000012", "12e345678901"]),
        only=st.builds(Only, os=st.just(("linux",))),
        prevents=st.builds(Prevents, error=WORD),
        meta=st.dictionaries(WORD, WORD, max_size=2),
    )
)
@pytest.mark.slow
def test_what_is_written_reads_back_the_same(learning):
    assert parse("a", render(learning)) == learning


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=9) | WORD
NESTED = st.recursive(TEXT, lambda v: st.lists(v) | st.dictionaries(TEXT, v), max_leaves=6)


@given(st.dictionaries(TEXT, NESTED, min_size=1, max_size=3))
@pytest.mark.slow
def test_other_yaml_readers_agree_on_what_is_written(fields):
    assert YAML(typ="safe", pure=True).load(dump(fields)) == load(dump(fields)) == fields


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 12), st.text("-:[]{}&*!|>'\"\n\t %?a\0", max_size=8)
)
def test_a_damaged_file_is_read_or_refused_in_words(at, cut, noise):
    try:
        assert parse("a", CLEAN[:at] + noise + CLEAN[at + cut :]).text
    except PlasticityError as error:
        assert str(error).startswith("line ")
