import pytest

from tests.support import fleet


@pytest.fixture
def shared(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def hub(machine, shared):
    fleet.start(machine, shared)
    return machine


@pytest.fixture
def spoke(new_machine, hub, shared):
    made = new_machine("desk")
    fleet.join(made, shared)
    fleet.settle(hub, made, rounds=1)
    return made
