import re
import subprocess

import click
import pytest

from plasticity.cli.main import cli, groups
from scripts import reference

ROOT = reference.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(reference.DOCS.glob("*.md"))]


def test_the_generated_pages_are_current():
    stale = [p.name for p, text in reference.pages().items() if p.read_text("utf-8") != text]
    assert stale == [], "run: python -m scripts.reference"


def test_help_is_short_and_says_how_to_list_the_rest(machine):
    short, long = (machine.run(flag).stdout for flag in ("--help", "--help-all"))
    first, listed = (re.findall(r"^  ([a-z][\w-]*)  ", text, re.M) for text in (short, long))
    assert first[:4] == ["tour", "init", "rules", "review"]
    assert len(first) <= 12 and "plasticity --help-all" in short
    assert sorted(listed) == sorted(cli.list_commands(click.Context(cli)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_names_only_pages_and_commands_that_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    named = set(re.findall(r"(?:`|^ *)plasticity ([a-z][a-z-]+)", text, re.M))
    assert named <= {name for names in groups().values() for name in names}


@pytest.mark.slow
def test_bash_completes_a_command(machine):
    script = 'eval "$(plasticity completion bash)"; COMP_WORDS=(plasticity doc); COMP_CWORD=1; '
    script += '_plasticity_completion plasticity; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True).stdout == b"doctor\n"
