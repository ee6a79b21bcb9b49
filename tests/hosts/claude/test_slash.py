from plasticity.hosts.claude import slash
from plasticity.install import launcher
from plasticity.install.repair import repair


def test_install_is_idempotent_and_remove_leaves_nothing(machine, store):
    assert "/learn is missing" in slash.differences(store)
    assert slash.install(store) == slash.install(store) == slash.differences(store) == []
    slash.remove(store)
    assert list(machine.paths.claude.glob("[cs]*")) == []


def test_a_users_command_skill_or_edit_is_never_touched(machine, store):
    claude = machine.paths.claude
    own = {claude / "commands/projects.md": b"\xffMine", claude / "skills/learn/SKILL.md": b"Mine"}
    for path, content in own.items():
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    assert "Your own /learn was left as it is; Plasticity's is /plasticity-learn." in slash.install(
        store
    )
    edited = claude / "commands/instinct-status.md"
    own[edited] = edited.read_bytes() + b"And sort it.\n"
    edited.write_bytes(own[edited])
    assert slash.differences(store)[0].startswith("/instinct-status was edited")
    slash.install(store)
    slash.remove(store)
    assert {path: path.read_bytes() for path in claude.rglob("*.md")} == own


def test_a_sync_tools_line_ends_do_not_make_a_file_the_users(machine, store):
    slash.install(store)
    path = machine.paths.claude / "commands/learn.md"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert slash.differences(store) == []


def test_an_upgrade_brings_the_new_commands(machine, store, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(slash, "LAUNCHER_FOLDER", "elsewhere")
        older.setattr(launcher, "_START", "pass")
        machine.install()
    assert slash.differences(store)
    repair(store)
    assert slash.differences(store) == []
