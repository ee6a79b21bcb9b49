import pytest

from tests.support.year import live_through


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_year_unattended(machine):
    year = live_through(machine, sessions=1, calls=2)
    assert year.problems == []
    assert year.counted == year.written
    # Once the broken sweep's backlog has rotated out, the archive no longer grows.
    assert max(year.archive[300:]) < 1.15 * max(year.archive[200:265])
    assert year.archive[-1] < year.live_bytes / 10
    assert len(list(machine.paths.state.glob("sessions/*"))) <= 31
    assert len(list(machine.paths.state.glob("backups/*.db"))) == 3
    assert len(year.cards) >= 50
    assert (max(year.cards), year.waiting > 0) == (15, True)
