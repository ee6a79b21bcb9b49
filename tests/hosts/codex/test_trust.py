"""Codex trusts a hook by its place and content. tests/hosts/real has it trust ours."""

import json

import pytest

from plasticity.hosts import HOSTS
from plasticity.install.init import install, uninstall

CODEX = HOSTS["codex"]
THEIRS = {"hooks": [{"type": "command", "command": "chime"}]}


@pytest.fixture
def hooks(store):
    install(store, CODEX)
    return CODEX.settings_file(store.paths)


def test_our_entries_do_not_follow_the_learnings_and_we_never_trust_them(machine, store, hooks):
    before = hooks.read_bytes()
    machine.learn("guard", "when: {command: npm, tools: WebFetch}\naction: block", "Use pnpm.")
    install(store, CODEX)
    assert hooks.read_bytes() == before
    assert list(hooks.parent.iterdir()) == [hooks]
    assert CODEX.connection.trust(store).status == "fail"


def test_a_trusted_hook_after_ours_keeps_its_place(store, hooks):
    data = json.loads(hooks.read_text())
    data["hooks"]["Stop"].append(THEIRS)
    hooks.write_text(json.dumps(data))
    trusted = f'[hooks.state.{json.dumps(f"{hooks}:stop:1:0")}]\ntrusted_hash = "sha256:0"\n'
    hooks.with_name("config.toml").write_text(trusted)
    for change in (install, uninstall, install):
        change(store, CODEX) if change is install else change(store)
        assert json.loads(hooks.read_text())["hooks"]["Stop"][1] == THEIRS


@pytest.mark.parametrize(
    ("config", "said"), [("[features]\nhooks = false", "turned off"), ("[", "not valid TOML")]
)
def test_settings_that_stop_every_hook_are_named(store, hooks, config, said):
    hooks.with_name("config.toml").write_text(config)
    assert said in CODEX.connection.next_step(store)
