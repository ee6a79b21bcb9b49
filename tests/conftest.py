import os
import shutil
import sys
import time
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from plasticity import workers
from tests.support import warm
from tests.support.isolation import leave_the_network
from tests.support.machine import Machine, link_tools

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

REAL_PATH = os.environ.get("PATH", "")
IN_CI = bool(os.environ.get("CI"))


def pytest_configure():
    leave_the_network()
    warm.ENABLED = sys.platform == "linux"  # Elsewhere a fork with no exec is not safe.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever drives another real program is slow too."""
    for item in items:
        if any(map(item.get_closest_marker, ("host", "browser", "syncthing", "optin"))):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def need():
    """Finds a program that a test's own PATH hides. Without it the test skips, or in CI fails."""

    def find(*names):
        found = next(filter(None, (shutil.which(name, path=REAL_PATH) for name in names)), None)
        if found is None:
            (pytest.fail if IN_CI and sys.platform == "linux" else pytest.skip)(
                f"{names[0]} is not on PATH"
            )
        return found

    return find


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    return link_tools(tmp_path_factory.mktemp("shared") / "tools")


@pytest.fixture
def new_machine(tmp_path, tools):
    made = []

    def make(name):
        made.append(Machine(tmp_path / name, tools, name))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture(autouse=True)
def machine(new_machine, monkeypatch):
    """Every test runs in a throwaway machine's environment, so none can touch the real home."""
    made = new_machine("laptop")
    monkeypatch.chdir(made.project)
    with mock.patch.dict(os.environ, made.env, clear=True):
        yield made


@pytest.fixture
def store(machine):
    return machine.store


@pytest.fixture
def worker(monkeypatch):
    """Once this is called, shared work waits for one worker, and gives it all but the first job."""
    start = workers._Worker.__init__

    def started(self, *arguments):
        start(self, *arguments)
        while not self.has_room() and self.answers.empty():
            time.sleep(0.01)

    def enable():
        monkeypatch.setattr(workers, "_BYTES_A_PROCESS", 1)
        monkeypatch.setattr(workers, "_BYTES_A_BUNDLE", 1)
        monkeypatch.setattr(workers._Worker, "__init__", started)
        monkeypatch.setattr(os, "cpu_count", lambda: 2)

    return enable


@pytest.fixture
def claude(machine):
    from tests.support.host import Claude

    return Claude(machine)


@pytest.fixture(scope="session")
def node(need):
    """For the agents that come from npm, which `bootstrap.py test` installs."""
    from tests.support.agents import PROGRAMS

    found = need("node")
    need(str(PROGRAMS / "codex"))
    return found


@pytest.fixture
def codex(machine, node):
    from tests.support.agents import Codex

    return Codex(machine, node)


@pytest.fixture
def gemini(machine, node):
    from tests.support.agents import Gemini

    return Gemini(machine, node)
