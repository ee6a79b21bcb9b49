import shutil
import sqlite3
from contextlib import closing

import pytest

from plasticity.domain import PlasticityError
from plasticity.jobs.forget import forget, resolve
from plasticity.jobs.rotate import rotate
from plasticity.jobs.sweep import sweep
from plasticity.store import database
from plasticity.store.backups import Backups
from plasticity.store.database import MetaKey
from tests.support.damage import damage_table


def test_the_database_is_backed_up_before_a_migration(machine, store, monkeypatch, tmp_path):
    store.db.set(MetaKey("kept", ""), "yes")
    machine.close()
    scripts = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (scripts / "999_later.sql").write_text("DELETE FROM meta;")
    monkeypatch.setattr(database, "MIGRATIONS", scripts)
    assert machine.store.db.get(MetaKey("kept", "")) == ""
    (backup,) = Backups(machine.paths).matching("before-migration-*")
    with closing(sqlite3.connect(backup, factory=database.Database)) as copy:
        assert copy.get(MetaKey("kept", "")) == "yes"


@pytest.mark.parametrize("fault", ["newer", "corrupt"])
@pytest.mark.parametrize("command", [("list",), ("init", "--no-schedule"), ("upkeep",)])
@pytest.mark.slow
def test_a_newer_or_corrupt_database_is_explained_and_left_alone(machine, store, fault, command):
    store.db.execute("PRAGMA user_version = 9999")
    machine.close()
    if fault == "corrupt":
        machine.paths.database.write_bytes(b"garbage " * 1000)
    before = machine.paths.database.read_bytes()
    done = machine.run(*command, check=False)
    assert (done.returncode, fault in done.stderr) == (1, True)
    assert machine.paths.database.read_bytes() == before


def test_a_damaged_database_never_replaces_a_good_backup(machine, store):
    backups = Backups(machine.paths)
    backups.take(store.db, store.now())
    good = backups.newest_intact().read_bytes()
    damage_table(machine, "seen")
    with pytest.raises(PlasticityError, match="plasticity restore"):
        backups.take(machine.store.db, store.now())
    assert backups.newest_intact().read_bytes() == good


@pytest.mark.slow
def test_restore_goes_back_to_the_newest_intact_backup_and_keeps_the_old_file(machine):
    machine.install().learn("voice", "when: {always: true}", "Be brief.")
    rotate(machine.store)
    machine.close()
    for path in (machine.paths.database, machine.paths.state / "backups/daily-2999-01-01.db"):
        path.write_bytes(b"garbage " * 1000)
    assert machine.run("restore", check=False).returncode == 1
    assert machine.owner("restore")[0] == 0
    assert [each["id"] for each in machine.json("list")] == ["voice"]
    (aside,) = Backups(machine.paths).matching("set-aside-*")
    assert aside.read_bytes() == b"garbage " * 1000


@pytest.mark.slow
def test_forget_leaves_the_text_in_no_copy_backup_or_summary(machine):
    def holders(word):
        paths = (path for path in machine.paths.state.rglob("*") if path.is_file())
        return {
            p.relative_to(machine.paths.state).parts[0] for p in paths if word in p.read_bytes()
        }

    store = machine.install().store
    gone = machine.session().prompt("Never deploy zanzibar on a Friday.")
    gone.edit(str(machine.project / "zanzibar.py")).save()
    machine.session(machine.repository("other")).prompt("Never push to timbuktu.").save()
    sweep(store)
    machine.run("digest")
    machine.run("context", f"--write={gone.path}")
    store.db.copy_to(machine.paths.state / "backups/before-migration-from-1.db")
    rotate(store)
    assert holders(b"zanzibar") >= {"archive", "backups", "projects"}
    forget(store, resolve(store, gone.session))
    assert holders(b"zanzibar") == set()
    assert holders(b"timbuktu") >= {"archive", "backups"}


@pytest.mark.slow
def test_the_jobs_stop_at_a_lost_database_so_that_its_backups_stay(machine):
    machine.install().learn("voice", "when: {always: true}", "Be brief.")
    rotate(machine.store)
    machine.close()
    machine.paths.database.write_bytes(b"")
    for command in ("upkeep", "doctor"):
        done = machine.run(command, check=False)
        assert (done.returncode, "plasticity restore" in done.stdout + done.stderr) == (1, True)
    reply = machine.hook("SessionStart")
    assert "background jobs cannot run" in reply["systemMessage"]
    assert "Be brief." in reply["hookSpecificOutput"]["additionalContext"]
    assert machine.owner("restore")[0] == 0
    assert [each["id"] for each in machine.json("list")] == ["voice"]
