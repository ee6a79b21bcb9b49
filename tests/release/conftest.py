import pytest

from tests.release import pinned


@pytest.fixture(params=pinned.RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def homes(release, tmp_path, tools):
    made = pinned.unpack(release, tmp_path / "pinned", tools)
    yield made
    for machine in made:
        machine.close()
