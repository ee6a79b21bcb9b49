import json
import subprocess

import pytest

from plasticity.domain import PlasticityError
from plasticity.hosts import DEFAULT
from plasticity.install.init import install, uninstall
from plasticity.store import INSTALLED

THEIRS = {"type": "command", "command": "notify-me"}
SETTINGS = {
    "model": "opus",
    "env": {"GREETING": "grüß"},
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [THEIRS]}], "Stop": []},
}


@pytest.fixture
def path(store):
    store.paths.claude.mkdir(exist_ok=True)
    DEFAULT.settings_file(store.paths).write_text(json.dumps(SETTINGS))
    return DEFAULT.settings_file(store.paths)


def read(path):
    return json.loads(path.read_bytes())


def test_install_keeps_everything_else(store, path):
    install(store)
    after = read(path)
    assert {**after, "hooks": None} == {**SETTINGS, "hooks": None}
    theirs, ours = after["hooks"]["SessionStart"]
    assert theirs == SETTINGS["hooks"]["SessionStart"][0]
    assert ours["hooks"][0]["timeout"] == 3


def test_install_is_idempotent_and_backs_up_once(store, path):
    before = path.read_bytes()
    first = install(store)
    installed = path.read_bytes()
    second = install(store)
    assert first.backup.read_bytes() == before
    assert (second.changed, second.backup, path.read_bytes()) == (False, None, installed)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(SETTINGS, indent=4).encode(),
        b"\xef\xbb\xbf" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n").encode(),
        b'{"hooks": {}}',
        b'{"hooks": {"SessionStart": []}}',
        b"",
    ],
)
@pytest.mark.slow
def test_uninstall_puts_back_the_very_bytes(store, path, content):
    path.write_bytes(content)
    install(store)
    install(store)
    assert path.read_bytes() != content
    uninstall(store)
    assert path.read_bytes() == content


@pytest.mark.parametrize("before", [SETTINGS, {}, {"hooks": {"SessionEnd": []}}])
@pytest.mark.slow
def test_uninstall_keeps_later_changes(machine, path, before):
    def change(settings):
        settings["theme"] = "dark"
        settings.setdefault("hooks", {}).setdefault("PreToolUse", []).append({"hooks": [THEIRS]})
        return settings

    path.write_text(json.dumps(before))
    machine.run("init", "--no-schedule", "--no-backfill")
    path.write_text(json.dumps(change(read(path))))
    machine.learn("guard", "when: {command: rm -rf}\naction: block", "Do not.")
    machine.run("uninstall")
    assert read(path) == change(json.loads(json.dumps(before)))


def test_a_handler_added_to_our_own_group_survives(store, path):
    install(store)
    settings = read(path)
    settings["hooks"]["SessionEnd"][0]["hooks"].append(THEIRS)
    path.write_text(json.dumps(settings))
    uninstall(store)
    assert read(path)["hooks"]["SessionEnd"] == [{"hooks": [THEIRS]}]


@pytest.mark.slow
def test_uninstall_removes_all_that_init_added_and_keeps_the_data(machine):
    machine.install().learn("kept", "when: {always: true}", "Stay.")
    assert list(machine.paths.claude.glob("commands/*.md"))
    uninstall(machine.store)
    assert [each.name for each in machine.paths.claude.iterdir()] == ["plasticity"]
    assert machine.hook("SessionStart") == {}
    assert [each["id"] for each in machine.json("list")] == ["kept"]


@pytest.mark.parametrize("broken", ["database", "config"])
@pytest.mark.slow
def test_uninstall_takes_the_hooks_out_even_if_the_data_is_broken(machine, path, broken):
    machine.install().close()
    getattr(machine.paths, broken).write_text("not what it should be " * 300)
    machine.run("uninstall")
    assert read(path) == SETTINGS
    assert not list(machine.paths.claude.glob("commands/*"))
    assert getattr(machine.paths, broken).read_text() == "not what it should be " * 300


def test_a_bom_line_ends_and_indentation_are_kept(store, path):
    path.write_bytes(b'\xef\xbb\xbf{\r\n\t"model": "opus"\r\n}\r\n')
    install(store)
    after = path.read_bytes()
    assert after.startswith(b'\xef\xbb\xbf{\r\n\t"model": "opus",\r\n\t"hooks"')
    assert after.count(b"\n") == after.count(b"\r\n")


@pytest.mark.slow
def test_a_symlinked_file_stays_a_link_with_its_mode(machine, store, path):
    real = path.rename(machine.home / "dotfiles.json")
    real.chmod(0o640)
    path.symlink_to(real)
    install(store)
    assert "UserPromptSubmit" in read(real)["hooks"]
    uninstall(store)
    assert path.is_symlink()
    assert (read(real), real.stat().st_mode & 0o777) == (SETTINGS, 0o640)


@pytest.mark.parametrize(
    "content", [b'{"model": "opus",}', b"[]", b'{"hooks": []}', b"\xff\xfe{\0", b"// note\n{}"]
)
def test_malformed_settings_are_refused_and_left_alone(store, path, content):
    path.write_bytes(content)
    with pytest.raises(PlasticityError, match=r"settings\.json, line 1.*left as it is"):
        install(store)
    assert path.read_bytes() == content
    assert not store.db.get(INSTALLED)


def test_synced_settings_do_nothing_on_a_machine_without_plasticity(store, path, new_machine):
    install(store)
    assert str(store.paths.user) not in path.read_text()
    env = new_machine("bare").env
    for groups in read(path)["hooks"].values():
        for handler in (each for group in groups for each in group["hooks"] if each != THEIRS):
            done = subprocess.run(handler["command"], shell=True, env=env, capture_output=True)
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.slow
def test_init_says_what_the_archive_holds_and_enables_no_model(machine):
    assert "raw transcripts" in machine.run("init", "--no-schedule").stdout
    checks = {each["id"]: each["status"] for each in machine.json("doctor")["checks"]}
    assert (checks["spend"], checks["schedule"]) == ("skip", "skip")


def test_all_that_init_puts_in_the_state_folder_is_owner_only(store, path):
    install(store)
    assert [each for each in store.paths.state.rglob("*") if each.stat().st_mode & 0o077] == []
