"""Codex and Gemini CLI as the model that reads sessions."""

import json
import os

import msgspec
import pytest

from plasticity.domain.settings import ModelSettings
from plasticity.hosts import transcripts
from plasticity.learn.budgeted import budgeted_model
from plasticity.llm.model import ModelError, Request
from plasticity.store.spend import Spend
from tests.support.model import Turn, mock_api, say

pytestmark = pytest.mark.host


class Colour(msgspec.Struct):
    name: str


def test_it_is_asked_once_with_no_hook_tool_or_file_and_its_answer_is_checked(machine, agent):
    agent.connect()
    machine.learn("always", "when: always", "CANARY of a hook.")
    (private := machine.project / "private.txt").write_text("CANARY in a file")
    (skill := machine.home / ".agents/skills/tidy").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies.\n---\nCANARY skill")
    material = f"@{private} and $tidy with password=CANARY22"
    request = Request("test", "Name its colour.", material, Colour, max_tokens=500)
    store = machine.configure(f'[model]\nbackend = "{agent.name}"')
    spend = Spend(store.db)

    def failure(model):
        with pytest.raises(ModelError) as raised:
            model.ask(request)
        return raised.value

    turns = [say('{"name": "blue"}'), say('{"name": 7}'), Turn(status=503)]
    with mock_api(turns, agent.api) as (base_url, requests):
        os.environ.update(agent.environment(base_url))
        assert budgeted_model(store) is None
        spend.agree(store.config[ModelSettings])
        model = budgeted_model(store)
        answer = model.ask(request)
        assert answer.value == Colour("blue")
        assert 0 < answer.cost == spend.since().dollars < model.ceiling(request)
        assert [failure(model).kind, failure(model).kind] == ["invalid", "unavailable"]
    assert len(requests) == 3
    assert "Name its colour." in requests[0].text and "private.txt" in requests[0].text
    assert "CANARY" not in json.dumps(requests[0].body)
    assert requests[0].tools == []
    assert not list(transcripts.history(machine.paths))
    assert not list(machine.paths.state.glob("sessions/*"))
