"""What every registered host must do. Its model backend is held by tests/llm."""

import importlib
import shutil
import time
from pathlib import Path

import pytest

from plasticity import hosts
from plasticity.domain import PlasticityError
from plasticity.domain.events import Call, Reply, Turn
from plasticity.domain.settings import BACKENDS, ModelSettings
from plasticity.hosts import transcripts
from plasticity.hosts.claude import sample
from plasticity.hosts.limits import LIMITS
from plasticity.install.init import install, uninstall
from plasticity.learn import budgeted
from plasticity.runtime.action import CHANGE, COMMAND
from tests.support import histories

# For each host: what its agent's shell holds, a made-up history, and settings with a hook.
AGENT_SHELL = {
    "claude": {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"},
    "codex": {"CODEX_THREAD_ID": "s2", "CODEX_SESSION_ID": "s1"},
    "gemini": {"GEMINI_CLI": "1"},
}
HISTORY = {
    "claude": lambda root, _: sample.write(root, time.time()),
    "codex": histories.write_codex,
    "gemini": histories.write_gemini,
}
OWN_SETTINGS = {
    "claude": '{"model": "opus",\n\t"hooks": {"Stop": [{"hooks": [{"command": "chime"}]}]}}',
    "codex": '{"hooks": {"Stop": [{"hooks": [{"command": "chime"}]}], "PreCompact": []}}',
    "gemini": '{ // Mine.\r\n "hooks": {"AfterAgent": [{"hooks": [{"command": "chime"}]}]}}',
}


@pytest.fixture(params=hosts.HOSTS)
def host(request):
    return hosts.HOSTS[request.param]


@pytest.fixture
def history(host, machine):
    root = host.transcript_folder(machine.paths)
    HISTORY[host.name](root, machine.project)
    return [Path(found.path) for found in transcripts.find(root)]


@pytest.fixture
def settings(host, machine):
    path = host.settings_file(machine.paths)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(OWN_SETTINGS[host.name])
    return path


def events_of(transcript):
    return [(type(event), event.uuid) for event in transcript]


def test_it_has_a_wire_module_a_backend_and_known_limits(host):
    assert host.name == importlib.import_module(f"plasticity.runtime.wire.{host.name}").NAME
    assert host.name in BACKENDS
    settings = ModelSettings(backend=host.name)
    assert type(budgeted.connect(settings)) is type(host.model(settings))
    assert host.cannot <= set(LIMITS)


def test_its_agent_is_told_from_the_owner(host, monkeypatch):
    assert (hosts.inside_agent(), hosts.session_id()) == (False, "")
    for name, value in AGENT_SHELL[host.name].items():
        monkeypatch.setenv(name, value)
    assert [found for found in hosts.HOSTS.values() if found.inside_agent()] == [host]
    assert (hosts.inside_agent(), hosts.session_id()) == (
        True,
        "" if host.name == "gemini" else "s1",
    )


def test_its_files_are_the_owners_or_the_projects(host, machine):
    paths, project = machine.paths, machine.project
    assert host.folder(paths, project) == project / host.local_folder
    assert project / host.instruction_names[0] in host.instruction_files(paths, project)
    own = [*host.instruction_files(paths), host.settings_file(paths), host.transcript_folder(paths)]
    assert all(path.is_relative_to(host.folder(paths)) for path in own)
    assert host.main_checkout(str(project)) == str(project)


def test_only_it_recognises_its_transcripts(host, history):
    line = history[0].read_bytes().splitlines()[0]
    assert [found for found in hosts.HOSTS.values() if found.transcripts.recognises(line)] == [host]
    for foreign in (b"", b"\xff\x00", b"[]", b'{"type": "note"}', line[:20]):
        assert not host.transcripts.recognises(foreign)


def test_a_transcript_knows_its_host_session_and_folder(host, history, machine):
    root = host.transcript_folder(machine.paths)
    for path in history:
        transcript = transcripts.read(path)
        assert list(transcript)
        assert (transcript.host, transcript.skipped_lines) == (host.name, 0)
        assert transcript.folder and 0 < transcript.started <= transcript.ended
        assert transcripts.session_of(path) in ("", transcript.session)
        main = host.transcripts.main_file(root, path, transcript.session)
        assert path in (host.transcripts.subagents_of(main) if path != main else [main])
        assert transcripts.is_subagent(path) == (path != main)


def test_its_calls_are_the_actions_that_the_hook_sees(history):
    events = [event for path in history for event in transcripts.read(path)]
    assert {Turn, Reply, Call} <= set(map(type, events))
    calls = [event for event in events if isinstance(event, Call)]
    assert {COMMAND, CHANGE} <= {call.kind for call in calls}
    assert {call.is_error for call in calls} == {True, False}
    for call in calls:
        action = call.actions()[0]
        assert (call.kind, call.command) == (action.kind, action.command)
        assert call.kind != CHANGE or call.path == action.path != ""


def test_a_growing_transcript_loses_no_event(history):
    path = history[0]
    whole, content = events_of(transcripts.read(path)), path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    first = transcripts.read(path)
    found = events_of(first)
    path.write_bytes(content)
    second = transcripts.read(path, first.cursor)
    assert {*found, *events_of(second)} == set(whole)
    assert first.skipped_lines == second.skipped_lines == 0


def test_a_damaged_line_is_counted_and_passed_over(history):
    path = history[0]
    whole, (first, *rest) = events_of(transcripts.read(path)), path.read_bytes().splitlines(True)
    path.write_bytes(b"".join([first, b"{not json\n", *rest]))
    transcript = transcripts.read(path)
    assert (events_of(transcript), transcript.skipped_lines) == (whole, 1)


def test_a_compressed_copy_elsewhere_reads_the_same(host, history, tmp_path):
    copy = tmp_path / f"{history[0].name}.zst"
    with history[0].open("rb") as plain, transcripts.zstd.ZstdFile(copy, "w") as packed:
        shutil.copyfileobj(plain, packed)
    assert transcripts.host_of(copy) is host
    assert events_of(transcripts.read(copy)) == events_of(transcripts.read(history[0]))


@pytest.mark.slow
def test_connecting_keeps_the_owners_settings_and_can_be_undone(host, store, settings):
    connection = host.connection
    theirs = connection.handlers(store, None)
    assert theirs and connection.hook_differences(store)
    assert install(store, host).changed
    handlers = connection.handlers(store, None)
    assert [handler for handler in handlers if not handler.ours] == theirs != handlers
    assert connection.hook_differences(store) == connection.command_differences(store) == []
    assert not connection.add_hooks(store).changed
    if "status-line" not in host.cannot:
        before = settings.read_text()
        connection.show_status(store, True)
        assert settings.read_text() != before
    assert uninstall(store)[host].changed
    connection.update_hooks(store)
    assert settings.read_bytes().decode() == OWN_SETTINGS[host.name]


def test_settings_that_cannot_be_parsed_are_left_alone(host, store, settings):
    settings.write_text("{,")
    with pytest.raises(PlasticityError, match=settings.name):
        install(store, host)
    assert settings.read_text() == "{,"


def test_its_checks_do_not_fail_where_its_program_is_absent(host, store):
    found = {name: check().status for name, check in host.checks(store, None).items()}
    assert found and set(found.values()) <= {"pass", "skip"}
