import json
import subprocess
import sys
from pathlib import Path

import pytest

WITHOUT_FEATURES = """
import json
from types import SimpleNamespace
from plasticity import features

features.__path__[:] = []

from click.testing import CliRunner
from plasticity.cli.main import cli
from plasticity.domain.paths import Paths
from tests.web.conftest import Visitor

visitor = Visitor(SimpleNamespace(paths=Paths.from_environment()))
pages = ("/", "/learnings", "/health", "/insights", "/audit")
seen = {path: visitor.get(path).status_code for path in pages}
seen["menu"] = [path for path in pages if f'<a href="{path}" ' in visitor.get("/").text]
for words in ("show brief", "why hello", "proposals", "fired", "impact"):
    seen[words] = CliRunner().invoke(cli, words, catch_exceptions=False).exit_code
print(json.dumps(seen))
"""


@pytest.mark.slow
def test_without_the_features_only_their_own_pages_and_commands_are_gone(machine):
    machine.learn("brief", "when: {always: true}", "Be brief.")
    root = Path(__file__).parents[2]
    words = [sys.executable, "-c", WITHOUT_FEATURES]
    done = subprocess.run(words, env=machine.env, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        **dict.fromkeys(("/", "/learnings", "/health"), 200),
        **dict.fromkeys(("/insights", "/audit"), 404),
        "menu": ["/", "/learnings", "/health"],
        **dict.fromkeys(("show brief", "why hello", "proposals", "fired"), 0),
        "impact": 2,
    }
