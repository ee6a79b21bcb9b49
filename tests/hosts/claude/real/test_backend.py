"""The background call keeps to the agreed model and payer, whatever the owner's settings say."""

import json
import os

import msgspec
import pytest

from plasticity.domain.settings import ModelSettings
from plasticity.learn.budgeted import budgeted_model
from plasticity.llm.model import ModelError, Request
from tests.support.host import BINARY
from tests.support.model import DUMMY_KEY
from tests.support.model_server import serve

pytestmark = pytest.mark.host
LOGIN = {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-login"}
KEY = {"ANTHROPIC_API_KEY": DUMMY_KEY}


class Colour(msgspec.Struct):
    name: str


@pytest.fixture
def server(machine):
    (machine.bin / "claude").symlink_to(BINARY)
    with serve() as script:
        script.answer = {"name": "blue"}
        own = {"ANTHROPIC_BASE_URL": script.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        machine.env |= own
        os.environ.update(own)
        yield script


def agree(machine, **env):
    code, terms = machine.owner("model", "on", **env)
    assert code == 0, terms
    return terms


def set_own(machine, **settings):
    machine.paths.claude.mkdir(exist_ok=True)
    (machine.paths.claude / "settings.json").write_text(json.dumps(settings))


def ask(machine, **env):
    os.environ.update(env)
    request = Request("test", "Name its colour.\nIn one word.", "the sky", Colour, max_tokens=500)
    return budgeted_model(machine.store).ask(request).value


def test_the_owners_mode_and_models_do_not_reach_the_call(machine, server):
    set_own(
        machine,
        permissions={"defaultMode": "plan", "deny": ["StructuredOutput"]},
        availableModels=["opus"],
        env={"ANTHROPIC_DEFAULT_HAIKU_MODEL": "claude-opus-5-5", **KEY},
    )
    agree(machine)
    assert ask(machine, CLAUDE_CODE_EXTRA_BODY='{"model": "claude-opus-5-5"}') == Colour("blue")
    (body,) = server.bodies
    assert "haiku" in body["model"] and server.keys == [DUMMY_KEY]
    assert "In one word." in json.dumps(body) and "plan mode" not in json.dumps(body).lower()


def test_a_key_that_came_after_the_consent_is_not_billed(machine, server):
    assert "ANTHROPIC_API_KEY" not in agree(machine)
    set_own(machine, apiKeyHelper="echo dummy-helper", env={"ANTHROPIC_AUTH_TOKEN": "dummy-token"})
    with pytest.raises(ModelError, match=r"not logged in.*plasticity model on"):
        ask(machine, **KEY)
    ask(machine, **KEY, **LOGIN)
    assert server.keys == ["Bearer dummy-login"]


def test_a_key_is_named_in_the_terms_and_then_nothing_else_pays(machine, server):
    terms = agree(machine, **KEY)
    assert "ANTHROPIC_API_KEY" in terms and "its login" not in terms and DUMMY_KEY not in terms
    machine.owner("config", "model.run_cap", "2")
    with pytest.raises(ModelError, match="agreed to ANTHROPIC_API_KEY, which is not set"):
        ask(machine, **LOGIN)
    ask(machine, **KEY, **LOGIN)
    assert server.keys == [DUMMY_KEY]


def test_an_agreed_key_helper_pays(machine, server):
    set_own(machine, apiKeyHelper="echo dummy-helper")
    assert "apiKeyHelper" in agree(machine)
    ask(machine)
    assert server.keys == ["dummy-helper"]


def test_under_the_first_releases_consent_a_key_pays_only_without_a_login(machine, server):
    (machine.bin / "claude").unlink()
    machine.program("claude", f'ANTHROPIC_BASE_URL={server.url} exec "{BINARY}" "$@"')
    del os.environ["ANTHROPIC_BASE_URL"]
    machine.store.spend.agree(machine.store.config[ModelSettings])
    ask(machine, **KEY)
    ask(machine, **KEY, **LOGIN)
    assert server.keys == [DUMMY_KEY, "Bearer dummy-login"]


def test_a_model_that_policy_puts_in_its_place_is_paid_for_once(machine, server):
    (machine.bin / "claude").unlink()
    machine.program("claude", f'exec "{BINARY}" "$@" --model=opus')
    machine.install()
    agree(machine, **KEY)
    with pytest.raises(ModelError, match=r"used claude-opus.* in place of haiku"):
        ask(machine, **KEY)
    assert machine.store.spend.since().dollars > 0.004
    assert budgeted_model(machine.store) is None
    assert "the model is off" in machine.hook("SessionStart")["systemMessage"]


def test_the_command_line_holds_nothing_at_which_a_batch_file_would_cut_it(machine, server):
    (machine.bin / "claude").unlink()
    machine.program("claude", f'printf %s "$*" >"$HOME/words"; exec "{BINARY}" "$@"')
    agree(machine, **KEY)
    assert ask(machine, **KEY) == Colour("blue")
    assert set((machine.home / "words").read_text()).isdisjoint("\r\n%&|<>^")
