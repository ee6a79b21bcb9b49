import os
import plistlib
import subprocess
from xml.etree import ElementTree

import pytest

from plasticity.domain import PlasticityError
from plasticity.domain.settings import ScheduleSettings
from plasticity.install import launcher, schedule
from plasticity.install.repair import repair
from plasticity.install.schedulers.cron import Cron
from plasticity.install.schedulers.systemd import Systemd
from plasticity.store.runs import SESSION_START, Runs
from tests.support.schedulers import PROGRAMS, calls, fake

TASK = {"": "http://schemas.microsoft.com/windows/2004/02/mit/task"}
AWKWARD = """Zoë's "100%" $HOME & co"""


def home_files(machine):
    return [*machine.home.glob(".config/**/plasticity.*"), *machine.home.glob("Library/*/*")]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_schedule_is_installed_once_and_removed(machine, store, program):
    job = fake(machine, program)
    assert schedule.install(store) == []
    assert (job.exists(), schedule.differences(store)) == (True, [])
    installed = job.stat().st_mtime_ns
    schedule.install(store)
    assert job.stat().st_mtime_ns == installed
    schedule.remove(store)
    assert not job.exists() or (program == "crontab" and job.read_text() == "")
    assert (home_files(machine), Runs(store).scheduler) == ([], "")


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_job_that_the_scheduler_has_lost_is_a_difference(machine, store, program):
    job = fake(machine, program)
    schedule.install(store)
    job.unlink()
    assert "does not have the job" in schedule.differences(store)[0]


def test_systemd_accepts_the_units_and_reads_the_times(machine, need):
    analyze = need("systemd-analyze")
    paths = machine.paths._replace(user=machine.home / AWKWARD)
    units = Systemd(paths, ScheduleSettings()).files()
    for path, content in units.items():
        (machine.home / path.name).write_bytes(content)
    names = [machine.home / path.name for path in units]
    env = {**machine.env, "XDG_RUNTIME_DIR": machine.env["TMPDIR"], "TZ": "UTC"}
    done = subprocess.run([analyze, "--user", "verify", *names], env=env, capture_output=True)
    assert (done.returncode, b"plasticity" in done.stdout + done.stderr) == (0, False), done

    lines = names[1].read_text().splitlines()
    times = [line.partition("=")[2] for line in lines if line.startswith("OnCalendar=")]
    command = [analyze, "calendar", "--base-time=2026-03-04 10:05 UTC", *times]
    output = subprocess.check_output(command, env=env, text=True)
    assert [line.split()[2:5] for line in output.splitlines() if "Next elapse" in line] == [
        ["Wed", "2026-03-04", "10:30:00"],
        ["Thu", "2026-03-05", "04:15:00"],
        ["Sun", "2026-03-08", "17:00:00"],
    ]
    assert "Persistent=true" in lines


def test_the_launchd_agent(machine, store):
    job = fake(machine, "launchctl")
    schedule.install(store)
    agent = plistlib.loads(job.read_bytes())
    assert agent["ProgramArguments"] == [str(launcher.cli_script(store.paths)), "upkeep"]
    assert agent["StartCalendarInterval"] == [
        {"Minute": 0},
        {"Minute": 30},
        {"Hour": 4, "Minute": 15},
        {"Weekday": 0, "Hour": 17, "Minute": 0},
    ]
    (path,) = home_files(machine)
    assert path.name == f"{agent['Label']}.plist"
    assert f"bootstrap gui/{os.getuid()} {path}" in calls(machine, "launchctl")


@pytest.mark.slow
def test_the_windows_task_and_its_command(machine, store):
    job = fake(machine, "schtasks")
    schedule.install(machine.install().store)
    task = ElementTree.fromstring(job.read_bytes())
    starts = [each.text[11:] for each in task.iterfind(".//StartBoundary", TASK)]
    assert starts == ["00:00:00", "04:15:00", "17:00:00"]
    assert task.findtext(".//Repetition/Interval", namespaces=TASK) == "PT30M"
    assert task.find(".//DaysOfWeek/Sunday", TASK) is not None
    assert task.findtext("Settings/StartWhenAvailable", namespaces=TASK) == "true"
    assert task.findtext("Settings/DisallowStartIfOnBatteries", namespaces=TASK) == "false"

    machine.session().prompt("Hello").save()
    line = " ".join(each.text for each in task.find("Actions/Exec", TASK))
    subprocess.run(line, shell=True, env={"HOME": str(machine.home), "PATH": ""}, check=True)
    assert store.sessions.count() == 1


def test_cron_keeps_the_owners_lines_and_quotes_the_path(machine):
    table, theirs = fake(machine, "crontab"), b"MAILTO=me\n\n0 9 * * 1 caf\xe9\n"
    table.write_bytes(theirs)
    paths = machine.paths._replace(user=machine.home / AWKWARD)
    script = launcher.cli_script(paths)
    script.parent.mkdir(parents=True)
    script.write_text('#!/bin/sh\necho "$@" >"$HOME/ran"\n')
    script.chmod(0o700)
    cron = Cron(paths, ScheduleSettings())
    cron.install()
    ours = [line.split(" ", 5) for line in table.read_bytes()[len(theirs) :].decode().splitlines()]
    assert [" ".join(line[:5]) for line in ours] == ["*/30 * * * *", "15 4 * * *", "0 17 * * 0"]
    assert ours[0][5].count("%") == ours[0][5].count(r"\%") == 1
    subprocess.run(ours[0][5].replace(r"\%", "%"), shell=True, check=True)
    assert (machine.home / "ran").read_text() == "upkeep\n"
    cron.remove()
    assert table.read_bytes() == theirs


def test_a_crontab_that_cannot_be_read_is_not_overwritten(machine, store):
    machine.program("crontab", '[ "$1" = -l ] && { echo denied >&2; exit 1; }; touch "$HOME/wrote"')
    (note,) = schedule.install(store)
    assert "denied" in note
    assert (Runs(store).scheduler, (machine.home / "wrote").exists()) == (SESSION_START, False)


@pytest.mark.parametrize("systemctl", ["exit 1", '[ "$2" != enable ]'])
def test_cron_stands_in_for_a_systemd_that_does_not_work(machine, store, systemctl):
    machine.program("systemctl", systemctl)
    fake(machine, "crontab")
    schedule.install(store)
    assert (Runs(store).scheduler, home_files(machine)) == ("cron", [])


@pytest.mark.slow
def test_changed_times_reach_the_scheduler_but_not_from_inside_a_job(machine):
    table = fake(machine, "crontab")
    schedule.install(machine.install().store)
    times = 'sweep_minutes = 45\nrotate_at = "3:05"\nweekly_day = "fri"\nweekly_at = "5:30 PM"'
    machine.paths.config.write_text(f"[schedule]\n{times}")
    machine.run("upkeep")
    assert "15 4 * * *" in table.read_text()
    machine.close()
    repair(machine.store)
    lines = [line.partition(" /")[0] for line in table.read_text().splitlines()]
    assert lines == ["*/30 * * * *", "5 3 * * *", "30 17 * * 5"]


@pytest.mark.parametrize("line", ['rotate_at = "25:00"', 'weekly_at = "5"', 'weekly_day = "S"'])
def test_a_bad_time_is_named(machine, line):
    with pytest.raises(PlasticityError, match=line.split()[0]):
        machine.configure(f"[schedule]\n{line}")


@pytest.mark.slow
def test_no_schedule_never_calls_a_scheduler(machine):
    for program in PROGRAMS:
        fake(machine, program)
    machine.run("init", "--no-schedule")
    machine.run("uninstall")
    assert not any(calls(machine, program) for program in PROGRAMS)


@pytest.mark.parametrize("command", [("uninstall",), ("init", "--no-schedule")])
@pytest.mark.slow
def test_an_earlier_schedule_is_taken_out(machine, command):
    job = fake(machine, "systemctl")
    assert machine.json("init")["scheduler"] == "systemd"
    machine.run(*command)
    assert (job.exists(), home_files(machine)) == (False, [])
    assert not (machine.paths.state / "due").exists()
