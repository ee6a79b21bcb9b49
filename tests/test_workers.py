import os
import random

import pytest

from plasticity import workers


@pytest.mark.parametrize("room", [100, workers._BYTES_AHEAD])
@pytest.mark.parametrize("cores", [1, 2, 4])
def test_results_come_in_order_whoever_makes_them(worker, monkeypatch, cores, room):
    worker()
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    monkeypatch.setattr(workers, "_BYTES_AHEAD", room)
    chance = random.Random(cores)
    jobs = [chance.choice([0, 1, 2, 100]) for _ in range(200)]
    sizes = [chance.choice([0, workers._BYTES_IN_HAND]) for _ in jobs]
    assert [*workers.share(range, jobs, sizes, 8)] == [n for job in jobs for n in range(job)]


def test_small_jobs_are_bundled_in_order_and_a_large_one_stays_alone():
    third = workers._BYTES_A_BUNDLE // 3
    sizes = [third, third, 9 * third, 0, third, third, third]
    bundles, totals = workers.bundled("abcdefg", sizes)
    assert ["".join(bundle) for bundle in bundles] == ["ab", "c", "def", "g"]
    assert sum(totals) == sum(sizes) + len(sizes) * workers._BYTES_A_JOB


def test_the_work_is_done_here_if_no_process_can_be_started(worker, monkeypatch):
    worker()
    monkeypatch.setattr(workers, "_COMMAND", ("no-such-program",))
    assert [*workers.share(range, [1, 2], [1, 1], 8)] == [0, 0, 1]


def test_a_fault_in_a_worker_is_raised_here(worker):
    worker()
    with pytest.raises(TypeError):
        list(workers.share(range, [1, "two"], [1, 1], 8))
