import pytest

from plasticity.cli.commands.model import destination
from plasticity.domain.settings import ModelSettings
from plasticity.llm.model import ModelError, price_of


@pytest.mark.parametrize(
    ("settings", "price"),
    [
        ({}, (1, 5)),
        ({"backend": "anthropic"}, (0.1, 0.5)),
        ({"name": "Claude-Sonnet-5-5"}, (3, 15)),
        ({"backend": "openai", "name": "new", "base_url": "https://example.test/v1"}, (10, 50)),
        ({"backend": "openai", "base_url": "http://localhost:11434/v1"}, (0, 0)),
        ({"backend": "openai", "base_url": "http://localhost/v1", "name": "a:9b-cloud"}, (10, 50)),
        ({"input_price": 2, "output_price": 4}, (2, 4)),
    ],
)
def test_estimates_and_calls_share_one_price(settings, price):
    assert price_of(ModelSettings(**settings)) == price


@pytest.mark.parametrize(
    ("name", "leaves"), [("big:120b-cloud", True), ("Big:Cloud", True), ("cloud-coder:7b", False)]
)
def test_the_terms_say_when_a_local_server_passes_text_on(name, leaves):
    settings = ModelSettings(backend="openai", name=name, base_url="http://localhost:11434/v1")
    assert ("Text leaves this machine" in destination(settings)) == leaves
    assert ("on this machine" in destination(settings)) != leaves


def test_an_empty_account_is_no_fault_of_the_request():
    assert ModelError.from_status(400, "Your credit balance is too low").is_outage
    assert not ModelError.from_status(400, "prompt is too long").is_outage
