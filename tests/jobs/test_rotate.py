import shutil
import subprocess
import time

import pytest

from plasticity.domain.settings import ModelSettings
from plasticity.hosts.claude.reader import Reader
from plasticity.jobs import rotate as rotation
from plasticity.jobs.archive import archive
from plasticity.jobs.rotate import rotate
from plasticity.jobs.sweep import sweep
from plasticity.store import DAY, logs
from plasticity.store.archive import Copies
from plasticity.store.backups import Backups
from plasticity.store.spend import Spend
from tests.support.machine import COMMAND


@pytest.fixture
def store(machine):
    return machine.install().store


@pytest.fixture
def main(machine, store):
    script = machine.session().prompt("Grüß dich").bash("make").save()
    script.subagent("Explore").prompt("Look").bash("ls").save()
    sweep(store)
    return script


def after(store, days):
    store.clock = lambda: time.time() + days * DAY
    return store


def suffixes(store):
    return sorted(path.suffix for path in Copies(store).folder.rglob("*.jsonl*"))


def test_a_copy_is_compressed_after_7_days_and_deleted_after_60(store, main):
    seen = {}
    for day in (6.9, 7.1, 59.9, 60.1):
        rotate(after(store, day))
        seen[day] = suffixes(store)
    assert seen == {6.9: [".jsonl"] * 2, 7.1: [".zst"] * 2, 59.9: [".zst"] * 2, 60.1: []}
    sweep(store)
    assert list(Copies(store).folder.iterdir()) == []
    assert main.path.exists()


@pytest.mark.slow
def test_readers_get_the_same_bytes_after_compression(machine, store, main):
    def read():
        command = [*COMMAND, "archive", "cat", main.session[:8]]
        paths = [Copies(store).readable(each.path) for each in store.sessions.transcripts()]
        return subprocess.check_output(command), [list(Reader(path)) for path in paths]

    before = read()
    assert before[0] == main.path.read_bytes()
    shutil.rmtree(machine.paths.transcripts)
    rotate(after(store, 8))
    assert (suffixes(store), read()) == ([".zst"] * 2, before)
    assert sweep(store).tool_calls == 0


def test_an_empty_transcript_is_compressed_like_any_other(machine, store):
    machine.session().save()
    sweep(store)
    assert (rotate(after(store, 8)).problems, suffixes(store)) == ([], [".zst"])


def test_a_copy_that_does_not_read_back_keeps_its_original(store, main, monkeypatch):
    monkeypatch.setattr(rotation.shutil, "copyfileobj", lambda old, new: new.write(old.read(9)))
    done = rotate(after(store, 8))
    assert "did not read back" in done.problems[0]
    assert suffixes(store) == [".jsonl"] * 2
    assert Copies(store).copy_of(main.path).read_bytes() == main.path.read_bytes()


def test_an_unprocessed_copy_is_never_touched(machine, store):
    machine.session().prompt("Go").save()
    archive(store)
    shutil.rmtree(machine.paths.transcripts)
    assert rotate(after(store, 999)).steps[0].action == "keep"
    assert suffixes(store) == [".jsonl"]


def test_a_session_that_the_model_has_yet_to_read_is_unprocessed(store, main):
    Spend(store.db).agree(store.config[ModelSettings])
    rotate(after(store, 61))
    assert suffixes(store) == [".jsonl"] * 2


def test_a_resumed_session_is_unprocessed_again_with_its_subagents(store, main):
    rotate(after(store, 8))
    main.bash("resumed").save()
    rotate(after(store, 61))
    assert suffixes(store) == [".zst"] * 2
    sweep(store)
    rotate(after(store, 65))
    assert suffixes(store) == [".jsonl", ".zst"]
    assert Copies(store).copy_of(main.path).read_bytes() == main.path.read_bytes()
    rotate(after(store, 122))
    assert suffixes(store) == []


def test_a_large_archive_only_alerts(machine, main):
    store = machine.configure("[archive]\nalert_gb = 0.0000001")
    assert "above" in rotate(store).alert
    assert suffixes(store) == [".jsonl"] * 2
    assert "The archive holds" in machine.hook("SessionStart")["systemMessage"]


def test_a_dry_run_lists_every_step_and_takes_none(machine, store, main):
    def state():
        paths = [p for p in machine.paths.state.rglob("*") if p.is_file() and "-" not in p.suffix]
        return {p: p.read_bytes() for p in paths if p.suffix != ".lock"}, list(store.db.iterdump())

    machine.learn("voice", "when: {always: true}", "Be brief.")
    machine.hook("SessionStart", "idle")
    log = machine.paths.logs / "jobs.log"
    logs.add(log, store.now(), "sweep", "old")
    logs.add(log, after(store, 40).now(), "sweep", "new")
    before = state()
    listed = rotate(store, dry_run=True).steps
    assert state() == before
    assert rotate(store).steps == listed
    assert [(step.action, step.path.suffix) for step in listed] == [
        ("compress", ".jsonl"),
        ("compress", ".jsonl"),
        ("expire", ".db"),
        ("delete", ".log"),
        ("expire", ".log"),
        ("back up", ".db"),
    ]
    assert [line.split("\t")[2] for line in logs.entries(log)] == ["new"]
    assert store.firings.totals()["voice"].times == 1
    assert {step.action for step in rotate(store).steps} == {"back up"}


def test_a_few_daily_backups_are_kept(store):
    for day in range(6):
        rotate(after(store, day))
    backups = Backups(store.paths)
    assert len(backups.matching("*.db*")) == 3
    assert backups.newest_intact() == backups.daily(store.now())


def test_after_a_jump_of_the_clock_nothing_is_deleted_for_a_week(machine, store, main):
    kept = []
    for day in (365, 366, 0, 365, 373):
        rotate(after(store, day))
        kept.append(len(suffixes(store)))
    assert kept == [2, 2, 2, 2, 0]
    assert "date has jumped" in machine.hook("SessionStart")["systemMessage"]
