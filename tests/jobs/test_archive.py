import json
import shutil

import pytest

from plasticity.jobs.archive import archive
from plasticity.jobs.forget import forget, resolve
from plasticity.jobs.sweep import sweep
from plasticity.store.archive import Copies


@pytest.fixture
def store(machine):
    return machine.install().store


def archived(machine):
    folder = machine.paths.state / "archive"
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def live(machine):
    folder = machine.paths.transcripts
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def with_subagents(machine, folder=None, **fields):
    """A session with a subagent in each of the two layouts that have files of their own."""
    main = machine.session(folder, **fields).prompt("Go").bash("make").save()
    main.subagent("Explore").prompt("Look").bash("ls").save()
    sibling = machine.session(machine.project, session=main.session, isSidechain=True)
    sibling.path = main.path.with_name(f"agent-{main.session[:8]}.jsonl")
    sibling.prompt("Look").bash("ls").save()
    return main


def test_a_sweep_archives_sessions_whose_end_hook_never_ran(machine, store):
    with_subagents(machine, entrypoint="claude-desktop")
    sweep(store)
    assert archived(machine) == live(machine)
    assert len(archived(machine)) == 4
    folder = machine.paths.state / "archive"
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")))


@pytest.mark.slow
def test_only_what_has_grown_is_copied_again(machine, store):
    main = with_subagents(machine)
    assert (archive(store), archive(store)) == (3, 0)
    main.bash("make test").save()
    assert archive(store) == 1
    assert archived(machine) == live(machine)


def test_nothing_is_copied_before_init_or_from_another_folder_or_when_off(machine):
    with_subagents(machine)
    sweep(machine.store)
    sweep(machine.install().store, machine.paths.transcripts)
    sweep(machine.configure("[archive]\nenabled = false"))
    assert archived(machine) == {}
    sweep(machine.configure(""))
    assert archived(machine) == live(machine)


def test_an_excluded_project_is_not_archived_until_it_is_let_in(machine, store):
    secret = machine.repository("secret")
    main = with_subagents(machine, secret)
    sweep(machine.configure('[learn]\nexclude = ["secret"]'))
    main.bash("more").save()
    sweep(machine.store)
    assert archived(machine) == {}
    sweep(machine.configure(""))
    assert archived(machine) == live(machine)


def test_a_forgotten_session_is_removed_and_never_archived_again(machine, store):
    main, other = with_subagents(machine), machine.session().prompt("Hello").save()
    sweep(store)
    forget(store, resolve(store, main.session))
    main.bash("resumed").save().subagent("Plan").prompt("Plan").save()
    sweep(store)
    assert [path.stem for path in archived(machine)] == [other.session]


@pytest.mark.parametrize("by", ["session", "project"])
def test_a_session_that_is_archived_but_unread_can_be_forgotten(machine, store, by):
    main = with_subagents(machine)
    archive(store)
    forget(store, resolve(store, main.session if by == "session" else "project"))
    assert (sweep(store).sessions, archived(machine)) == (0, {})


def test_a_copy_is_read_once_if_its_transcript_went_before_the_sweep(machine, store):
    main = machine.session().prompt("Go").bash("one").save()
    sweep(store)
    main.bash("two").save()
    archive(store)
    shutil.rmtree(machine.paths.transcripts)
    assert (sweep(store).tool_calls, sweep(store).tool_calls) == (1, 0)
    (swept,) = store.sessions.transcripts()
    assert swept.path == main.path
    assert b"two" in Copies(store).readable(swept.path).read_bytes()


def test_a_transcript_in_an_unknown_format_is_archived_too(machine, store):
    path = machine.paths.transcripts / "somewhere/future.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(json.dumps({"type": "from-a-later-client"}).encode() + b"\n\xff\n")
    sweep(store)
    assert archived(machine) == live(machine)


def test_an_archive_that_cannot_be_written_does_not_stop_the_sweep(machine, store):
    machine.session().prompt("Go").bash("make").save()
    (machine.paths.state / "archive").write_text("in the way")
    assert sweep(store).tool_calls == 1
    assert "could not be archived" in machine.hook("SessionStart")["systemMessage"]
    (machine.paths.state / "archive").unlink()
    assert archive(store) == 1


@pytest.mark.slow
def test_purge_spares_what_is_unprocessed_unless_the_owner_confirms(machine, store):
    with_subagents(machine)
    archive(store)
    assert machine.run("archive", "purge", check=False).returncode == 1
    assert len(machine.json("archive")) == 3
    code, screen = machine.owner("archive", "purge")
    assert (code, "3 of them not processed" in screen) == (0, True)
    sweep(store)
    assert archived(machine) == {}
    assert len(live(machine)) == 4
