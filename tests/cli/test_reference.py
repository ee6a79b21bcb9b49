import re
import subprocess

import click
import pytest

from plasticity.cli.main import cli
from scripts import reference


def test_the_generated_pages_are_current():
    stale = [p.name for p, text in reference.pages().items() if p.read_text("utf-8") != text]
    assert stale == [], "run: python -m scripts.reference"


def test_help_is_short_and_says_how_to_list_the_rest(machine):
    short, long = (machine.run(flag).stdout for flag in ("--help", "--help-all"))
    first, listed = (re.findall(r"^  ([a-z][\w-]*)  ", text, re.M) for text in (short, long))
    assert first[:4] == ["tour", "init", "rules", "review"]
    assert len(first) <= 12 and "plasticity --help-all" in short
    assert sorted(listed) == sorted(cli.list_commands(click.Context(cli)))


@pytest.mark.slow
def test_bash_completes_a_command(machine):
    script = 'eval "$(plasticity completion bash)"; COMP_WORDS=(plasticity doc); COMP_CWORD=1; '
    script += '_plasticity_completion plasticity; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True).stdout == b"doctor\n"
