"""`kill -9` at every write of each job, and a disk that fills at every other."""

import json
import os
import shutil
import time
from itertools import count

import pytest

from plasticity.features.sync.feature import sync
from plasticity.features.sync.outbox import Outbox
from plasticity.features.sync.records import Membership
from plasticity.hosts.transcripts import open_bytes
from plasticity.jobs.archive import archive
from plasticity.jobs.rotate import rotate
from plasticity.jobs.sweep import sweep
from plasticity.learn import owner
from plasticity.review.apply import apply
from plasticity.review.queue import refresh
from plasticity.runtime.snapshot import Snapshot
from plasticity.store import DAY, database, learning_file
from plasticity.store.archive import Copies
from plasticity.store.backups import Backups
from plasticity.store.journal import Journal
from plasticity.store.lean_log import LeanLog
from tests.support import faults, fleet
from tests.support.foreign import instinct, save

ALWAYS, BY_HAND = "when: always", "Edited by hand."


def delivered(machine):
    """The texts in the snapshot, which is all that the hook reads."""
    entries = Snapshot.open(str(machine.paths.snapshot)).entries()
    return {rule["id"]: rule["text"] for key, rule in entries.items() if key.startswith("rule:")}


def assert_edit_waits(machine, name):
    assert BY_HAND in machine.paths.learning(name).read_text()
    assert BY_HAND in [each.text for each in refresh(machine.store).proposals]
    assert BY_HAND not in delivered(machine).values()


class Job:
    """A command with work to do, an edit that gets in its way, and how things must end."""

    command = ()

    def __init__(self, machine, new_machine):
        self.machine = machine
        self.prepare(new_machine)

    def run(self, *args):
        done = faults.run(self.machine, *args)
        assert done.code == 0, done.output
        return done.output

    def recover(self):
        self.run(*self.command)


class Apply(Job):
    """An addition, an edit that needs a new hook, and a retirement, in one decision."""

    OLD = {"edited": "Old.", "retired": "Retired."}  # noqa: RUF012
    NEW = {"edited": "New.", "added": "Added."}  # noqa: RUF012
    command = ("approve", "--all")

    def prepare(self, _):
        machine, store = self.machine.install(), self.machine.store
        for name, text in self.OLD.items():
            machine.learn(name, ALWAYS, text)
        machine.write("edited", "when: {command: git push}\naction: block", "New.")
        added = learning_file.parse("added", f"---\n{ALWAYS}\n---\nAdded.\n")
        store.proposals.offer([owner.add(store, added), owner.retire(store, "retired")])

    def edit(self):
        self.machine.write("added", ALWAYS, BY_HAND)

    def recover(self):
        assert delivered(self.machine) in (self.OLD, self.NEW)
        self.run("proposals")

    def check(self, edited):
        machine = self.machine
        assert delivered(machine) == fleet.in_force(machine) in (self.OLD, self.NEW)
        if edited:
            assert_edit_waits(machine, "added")
            return
        if delivered(machine) == self.OLD:
            self.run(*self.command)
        assert delivered(machine) == self.NEW and not fleet.queue(machine)
        assert sorted(path.stem for path in machine.paths.learnings.glob("*.md")) == sorted(
            self.NEW
        )
        assert "Bash" in (machine.paths.claude / "settings.json").read_text()


class Sweep(Job):
    """A session that has grown, and a new one. The edit resumes a session."""

    command = ("sweep",)

    def prepare(self, _):
        machine = self.machine.install()
        self.script = machine.session().prompt("Add a column.").bash("ls").save()
        sweep(machine.store)
        self.script.say("Done.").prompt(fleet.RULE).bash("make").save()
        machine.session().prompt("Add a table.").bash("ls").say("Done.").prompt(fleet.RULE).save()

    def edit(self):
        self.script.bash("pwd").save()

    def check(self, edited):
        store = self.machine.store
        assert LeanLog(store.db).calls() == 3 + edited
        assert sum(each.owner_turns for each in store.sessions.all()) == 4
        assert [len(each.evidence) for each in store.candidates.listed()] == [2]
        for live in self.machine.paths.transcripts.rglob("*.jsonl"):
            assert Copies(store).copy_of(live).read_bytes() == live.read_bytes()


class Rotate(Job):
    """A copy to compress, one to delete, and one that is not processed yet."""

    command = ("rotate",)

    def prepare(self, _):
        machine, now = self.machine.install(), self.machine.store.now()
        self.scripts = {}
        for days in (70, 10):
            self.scripts[days] = machine.session().prompt("Build it.").bash("make").save()
            machine.store.clock = lambda days=days: now - days * DAY
            sweep(machine.store)
        self.scripts[0] = machine.session().prompt("Test it.").bash("ls").save()
        archive(machine.store)
        self.contents = {days: each.path.read_bytes() for days, each in self.scripts.items()}
        self.scripts[0].path.unlink()

    def edit(self):
        self.scripts[10].bash("pwd").save()

    def check(self, edited):
        store, copies = self.machine.store, Copies(self.machine.store)
        assert copies.copy_of(self.scripts[70].path) is None
        assert edited or copies.copy_of(self.scripts[10].path).suffix == ".zst"
        for days in (10, 0):
            with open_bytes(copies.copy_of(self.scripts[days].path)) as file:
                assert file.read() == self.contents[days]
        assert Backups(store.paths).newest_intact()
        sweep(store)
        assert LeanLog(store.db).calls() == 3 + edited


class Migrate(Job):
    """Imports another tool's instinct, takes its hook out and moves its files."""

    command = ("migrate", "--retire")

    def prepare(self, _):
        claude = self.machine.paths.claude
        self.script = claude / "skills/continuous-learning-v2/hooks/observe.sh"
        self.files = {self.script: "#!/bin/sh", claude / "homunculus/instincts/a.md": instinct()}
        for path, content in self.files.items():
            save(path, content)
        hooks = {"Stop": [{"hooks": [{"type": "command", "command": str(self.script)}]}]}
        self.settings = save(claude / "settings.json", {"model": "opus", "hooks": hooks})
        self.run("status")

    def edit(self):
        save(self.settings, {**json.loads(self.settings.read_text()), "theme": "dark"})

    def recover(self):
        interrupted = Journal(self.machine.store.db).entries("applying")
        self.run("proposals")
        if "observe.sh" in self.settings.read_text():
            assert self.script.exists()  # Or its hook would fail on every turn.
            assert (self.machine.paths.state / "notices/unfinished").exists() == bool(interrupted)
        super().recover()

    def check(self, edited):
        store, settings = self.machine.store, json.loads(self.settings.read_text())
        assert settings == {"model": "opus", "hooks": {}} | ({"theme": "dark"} if edited else {})
        for path, content in self.files.items():
            [moved] = store.paths.state.glob(f"retired/**/{path.name}")
            assert moved.read_text() == content and not path.exists()
        assert [each.id for each in store.proposals.open()] == ["pin-images"]


class Upgrade(Job):
    """The other kind of migration: a newer version's schema."""

    command = ("list",)

    def prepare(self, _):
        self.machine.learn("kept", ALWAYS, "Kept.")
        scripts = shutil.copytree(database.MIGRATIONS, self.machine.home / "migrations")
        (scripts / "999_later.sql").write_text("CREATE TABLE a (b); INSERT INTO a VALUES (1);")
        database.MIGRATIONS = scripts

    def edit(self):
        self.machine.write("kept", ALWAYS, BY_HAND)

    def check(self, edited):
        machine = self.machine
        assert machine.store.db.execute("SELECT b FROM a").fetchall() == [(1,)]
        assert fleet.in_force(machine) == {"kept": "Kept."}
        assert Backups(machine.paths).newest_intact().name.startswith("before-migration")
        if edited:
            assert_edit_waits(machine, "kept")


class Sync(Job):
    """A batch to take or to release, a new one to send, an edit and a retirement."""

    command = ("sync",)

    def prepare(self, new_machine):
        self.hub, self.spoke = self.machines(new_machine("desk"))
        shared = self.machine.home.parent.parent / "shared"
        fleet.start(self.hub, shared)
        for name in ("edited", "retired"):
            self.hub.learn(name, ALWAYS, "Old.")
        sync(self.hub.store)
        fleet.correct(self.spoke)
        fleet.join(self.spoke, shared)
        self.hub.learn("edited", ALWAYS, "New.")
        apply(self.hub.store, [owner.retire(self.hub.store, "retired")], "test")
        fleet.correct(self.spoke)
        sync(self.other.store)

    def edit(self):
        self.machine.write("edited", ALWAYS, BY_HAND)

    def check(self, edited):
        hub, spoke = self.hub, self.spoke
        fleet.settle(self.other, self.machine, rounds=1)
        if self.machine is hub:
            assert not Outbox(spoke.store.db).count()
        self.other.close()
        assert LeanLog(hub.store.db).calls() == 2
        assert [len(each.evidence) for each in hub.store.candidates.listed()] == [2]
        assert delivered(hub) == {"edited": "New."}
        if edited:
            assert_edit_waits(self.machine, "edited")
        if edited and delivered(spoke) == {"edited": "Old."}:
            assert "holds other text" in Membership(spoke.store.db).problems[0]
        else:
            assert delivered(spoke) == delivered(hub)
        hub.close()
        spoke.close()


class HubSync(Sync):
    def machines(self, other):
        self.other = other
        return self.machine, other


class SpokeSync(Sync):
    def machines(self, other):
        self.other = other
        return other, self.machine


OTHER_JOBS = (Sweep, Rotate, Migrate, HubSync, SpokeSync)


@pytest.fixture(
    params=[Apply, Upgrade, *(pytest.param(j, marks=pytest.mark.exhaustive) for j in OTHER_JOBS)]
)
def job(request, machine, new_machine, monkeypatch):
    monkeypatch.setattr(database, "MIGRATIONS", database.MIGRATIONS)  # `Upgrade` changes it.
    monkeypatch.setattr(os, "fsync", lambda _: None)  # Slow, and of no account to a kill.
    made = request.param(machine, new_machine)
    getattr(made, "other", machine).close()
    machine.close()
    return made


def end_well(job, edited):
    if edited:
        job.edit()
    job.recover()
    job.check(edited)
    assert not job.machine.store.db.damage()
    job.machine.close()


@pytest.mark.slow
def test_a_kill_at_any_write_loses_nothing(job, tmp_path):
    start = faults.Image(tmp_path)
    end_well(job, edited=False)  # It also loads the code, so that no fork has to.
    for step in count():
        start.restore()
        if not faults.run_with_fault(job.machine, job.command, faults.kill, step).struck:
            break
        wreck = faults.Image(tmp_path)
        for edited in (False, True):
            print(f"Killed at write {step}, {edited=}")
            wreck.restore()
            end_well(job, edited)
    assert step > 2


def test_rotate_clears_what_a_killed_write_left_and_nothing_else(machine, new_machine):
    job = Apply(machine, new_machine)
    machine.close()
    start, theirs = faults.Image(machine.home), machine.paths.claude / ".other.0123abcd.tmp"
    for step in count():
        start.restore()
        assert faults.run_with_fault(machine, job.command, faults.kill, step).struck
        if any(machine.paths.learnings.glob("*.tmp")):
            break
    theirs.touch()
    machine.store.clock = lambda: time.time() + 2 * DAY
    rotate(machine.store)
    assert list(machine.home.rglob("*.tmp")) == [theirs]


@pytest.mark.slow
def test_a_disk_that_fills_is_reported_and_loses_nothing(job, tmp_path):
    start, failures = faults.Image(tmp_path), 0
    for step in count(0, 2):
        start.restore()
        done = faults.run_with_fault(job.machine, job.command, faults.fill_disk, step)
        if not done.struck:
            break
        print(f"Full at write {step}")
        assert not done.code or str(tmp_path) in done.output.splitlines()[-1]
        failures += done.code
        end_well(job, edited=False)
    assert failures
