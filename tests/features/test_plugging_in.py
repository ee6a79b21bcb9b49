import json
import subprocess
import sys
from pathlib import Path

import pytest

from plasticity import features

FOLDERS = sorted(path.parent for path in Path(features.__file__).parent.glob("*/feature.py"))

# One process for all the commands, with the features read from the folder in its first argument.
OWNERS_WEEK = """
import json, sys
from click.testing import CliRunner
from plasticity import features

features.__path__[:] = sys.argv[1:]

from plasticity.cli.main import cli
from plasticity.review.decisions import decide, decision
from plasticity.domain.paths import Paths
from plasticity.store import Store

def run(*words):
    return json.loads(CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False).stdout)

seen = {name: run(name) for name in ("sweep", "weekly", "digest")}
store = Store(Paths.from_environment(), features.installed)
decide(store, [decision(proposal, "approve") for proposal in store.proposals.open()], "test")
seen |= {name: run(name) for name in ("list", "status", "doctor")}
print(json.dumps({**seen, "features": len(features.installed())}))
"""

GREETER = """
from plasticity.domain.health import Check
from plasticity.features import Feature, WeeklyStage

FEATURE = Feature(
    weekly=[WeeklyStage("Greet", 1, report=lambda store: ["Hello."])],
    checks={"greeting": lambda store, project: [Check("greeting", "pass", "It greets.")]},
)
"""


def live_a_week(machine, root, folders):
    for folder in folders:
        (root / folder.name).symlink_to(folder)
    session = machine.session().prompt("Never write release notes in the passive voice.")
    session.say("Understood.").save()
    words = [sys.executable, "-c", OWNERS_WEEK, str(root)]
    done = subprocess.run(words, env=machine.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("absent", FOLDERS, ids=lambda folder: folder.name)
def test_the_core_works_without_a_features_folder(machine, tmp_path_factory, absent):
    kept = [folder for folder in FOLDERS if folder != absent]
    seen = live_a_week(machine, tmp_path_factory.mktemp("features"), kept)
    assert seen["features"] == len(kept)
    assert [stage for stage in seen["weekly"]["stages"] if stage["problem"]] == []
    assert len(seen["digest"]["cards"]) == 1
    assert "passive voice" in json.dumps(seen["list"])
    assert "The check itself failed" not in json.dumps(seen["doctor"])


@pytest.mark.slow
def test_a_new_folder_is_all_that_a_feature_needs(machine, tmp_path_factory):
    root = tmp_path_factory.mktemp("features")
    (root / "greeter").mkdir()
    (root / "greeter/__init__.py").touch()
    (root / "greeter/feature.py").write_text(GREETER)
    seen = live_a_week(machine, root, [])
    stages = {stage["name"]: stage["lines"] for stage in seen["weekly"]["stages"]}
    assert list(stages) == ["Sweep", "Learn", "Greet", "Health", "Digest"]
    assert stages["Greet"] == ["Hello."]
    assert "It greets." in json.dumps(seen["doctor"])
