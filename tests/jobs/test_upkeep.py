import os
import subprocess
import time
from datetime import datetime

import pytest

from plasticity.domain.health import Check
from plasticity.domain.settings import ScheduleSettings
from plasticity.hosts.claude import ClaudeCode
from plasticity.install import schedule
from plasticity.jobs import weekly as jobs
from plasticity.jobs.weekly import borrow_path, upkeep
from plasticity.store.archive import Copies
from plasticity.store.runs import Runs, next_time
from tests.support.machine import COMMAND
from tests.support.schedulers import fake


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def at(store, *moment, doctor=lambda _: []):
    """In March 2026, whose 8th is a Sunday."""
    store.clock = datetime(2026, 3, *moment).timestamp
    return upkeep(store, doctor)


@pytest.fixture
def store(machine):
    store = machine.install().store
    store.clock = datetime(2026, 3, 6, 12).timestamp
    schedule.install(store)
    return store


def test_each_job_runs_at_its_time_and_only_once(store):
    assert list(at(store, 6, 12, 0)) == ["sweep"]
    assert list(at(store, 6, 12, 29)) == []
    assert list(at(store, 7, 4, 0)) == ["sweep"]
    assert list(at(store, 7, 4, 15)) == ["rotate"]
    assert list(at(store, 8, 16, 30)) == ["sweep", "rotate"]
    assert list(at(store, 8, 17, 0)) == ["sweep", "weekly"]
    assert list(at(store, 8, 17, 0)) == []


def test_what_was_slept_through_runs_once_on_waking(store):
    assert list(at(store, 24, 9, 0)) == ["sweep", "rotate", "weekly"]
    assert list(at(store, 24, 9, 30)) == ["sweep"]


def test_a_run_under_a_clock_that_was_ahead_holds_nothing_up(store):
    at(store, 30, 9, 0)
    assert list(at(store, 9, 9, 0)) == ["sweep", "rotate", "weekly"]


def test_local_times_follow_a_clock_change(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        saturday = int(datetime(2026, 3, 7, 4, 15).timestamp())
        hours = (next_time("rotate", saturday, ScheduleSettings()) - saturday) / 3600
    time.tzset()
    assert hours == 23


def test_a_job_that_fails_is_recorded_and_stops_no_other(store, monkeypatch):
    monkeypatch.setattr(jobs, "sweep", lambda store: 1 / 0)
    ran = at(store, 7, 5, 0)
    assert (ran["rotate"], "ZeroDivisionError" in Runs(store).last("sweep").problem) == ("", True)
    assert "ZeroDivisionError" in (store.paths.logs / "jobs.log").read_text()


def test_the_owner_is_told_once_of_a_check_that_starts_to_fail(store):
    def doctor(store):
        Runs(store).save_checks([Check("hooks", "fail", "Gone.")])

    notice = store.paths.state / "notices/doctor"
    at(store, 7, 5, 0, doctor=doctor)
    assert "hooks" in notice.read_text()
    notice.unlink()
    assert "rotate" in at(store, 8, 5, 0, doctor=doctor)
    assert not notice.exists()


def test_claude_is_found_under_a_bare_path(machine, store):
    machine.program("claude", "exit 1")
    os.environ["PATH"] = str(machine.home / "nowhere")
    assert ClaudeCode().program() is None
    borrow_path(store)
    assert ClaudeCode().program() == str(machine.bin / "claude")


@pytest.mark.slow
def test_jobs_run_one_at_a_time_at_low_priority_and_do_not_pile_up(machine, store):
    machine.session().prompt("Go").save()
    with store.lock("jobs"):
        started = [subprocess.Popen([*COMMAND, "upkeep"]) for _ in range(2)]
        eventually(lambda: any(each.poll() is not None for each in started))
        (waiting,) = [each for each in started if each.poll() is None]
        assert os.getpriority(os.PRIO_PROCESS, waiting.pid) >= min(os.nice(0) + 10, 19)
        assert store.sessions.count() == 0
    waiting.wait()
    assert store.sessions.count() == 1


@pytest.mark.slow
def test_the_end_of_a_session_only_queues_and_a_detached_job_copies(machine, store):
    main, other = machine.session().prompt("Go").save(), machine.session().prompt("Hi").save()
    child = main.subagent("Explore").prompt("Look").save()
    with store.lock("jobs"):
        machine.hook("SessionEnd", main.session)
        assert os.listdir(store.paths.state / "ended") == [main.session]
        assert Copies(store).copy_of(main.path) is None
    eventually(lambda: Copies(store).copy_of(child.path))
    with store.lock("jobs"):
        assert Copies(store).copy_of(main.path).read_bytes() == main.path.read_bytes()
        assert Copies(store).copy_of(other.path) is None


@pytest.mark.slow
def test_without_a_scheduler_a_session_start_launches_what_is_overdue(machine):
    machine.run("init", "--no-backfill")
    machine.session().prompt("Go").save()
    machine.hook("SessionStart")
    eventually(lambda: (machine.paths.logs / "jobs.log").exists())
    with machine.store.lock("jobs"):
        assert machine.store.sessions.count() == 1
    assert int((machine.paths.state / "due").read_text()) > Runs(machine.store).last("sweep").at


@pytest.mark.slow
def test_with_a_scheduler_a_session_start_waits_a_day_for_it(machine):
    fake(machine, "crontab")
    machine.run("init", "--no-backfill")
    assert int((machine.paths.state / "due").read_text()) > time.time() + 23 * 3600


@pytest.mark.slow
def test_after_no_schedule_the_hook_starts_nothing(machine):
    machine.run("init", "--no-backfill")
    machine.run("init", "--no-schedule", "--no-backfill")
    (machine.paths.state / "runtime/plasticity/runtime/detach.py").write_text("raise SystemError")
    for event in ("SessionStart", "SessionEnd"):
        machine.hook(event)
    assert (machine.hook_errors(), (machine.paths.state / "ended").exists()) == ("", False)
    (machine.paths.state / "due").write_text("0")
    machine.hook("SessionStart")
    assert "SystemError" in machine.hook_errors()  # So a start would have been seen.


@pytest.mark.slow
def test_jobs_that_cannot_run_at_all_tell_the_owner(machine, store):
    machine.paths.config.write_text("[schedule")
    assert machine.run("upkeep", check=False).returncode == 1
    (store.paths.state / "due").unlink()
    assert "cannot run" in machine.hook("SessionStart")["systemMessage"]


@pytest.mark.host
@pytest.mark.slow
def test_a_real_session_is_archived_as_it_ends(machine, claude):
    machine.run("init")  # The first sweep is done, so only the session's end can archive it.
    (machine.paths.state / "due").write_text(str(2**40))
    claude.run("Hello")
    (path,) = machine.paths.transcripts.glob("*/*.jsonl")
    eventually(lambda: Copies(machine.store).copy_of(path))
    with machine.store.lock("jobs"):
        assert b"Hello" in Copies(machine.store).copy_of(path).read_bytes()
    checks = {each["id"]: each["status"] for each in machine.json("doctor")["checks"]}
    assert "fail" not in checks.values()
