import json

import pytest

pytestmark = pytest.mark.slow


def test_the_walk_can_end_in_json(machine, store):
    machine.write("tabs", "when: {always: true}", "Indent with tabs.")
    code, screen = machine.owner("review", "--json", answers=("a",))
    assert code == 0
    assert json.loads(screen[screen.index('{\n  "applied"') :])["applied"] == ["tabs"]
    assert store.learnings.count() == 1


def test_an_offline_page_that_cannot_be_written_names_the_path(machine):
    (machine.home / "taken").write_text("")
    done = machine.run("digest", "--html", machine.home / "taken/digest.html", check=False)
    assert done.returncode == 1
    assert "taken" in done.stderr
