import pytest

from plasticity.text import front_matter


@pytest.mark.parametrize("opening", ["", "\ufeff", "\n\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_is_found_however_the_file_was_saved(opening, newline):
    source = f"{opening}--- \na: b\n---\nText\n---\n".replace("\n", newline)
    found = front_matter.find(source)
    assert found.text == source[found.start : found.end] == f"a: b{newline}"
    assert source[found.body_start :] == f"Text{newline}---{newline}"
    assert found.first_line == 2 + opening.count("\n")


@pytest.mark.parametrize("source", ["", "Text\n---\na: b\n---\n", "---\na: b\n", "---\na\n----\n"])
def test_other_dashes_are_not_front_matter(source):
    assert front_matter.find(source) is None


def test_an_indented_line_closes_it_only_on_request():
    source = "---\na: |\n  ---\n---"
    assert front_matter.find(source).text == "a: |\n  ---\n"
    assert front_matter.find(source, indented=True).text == "a: |\n"
