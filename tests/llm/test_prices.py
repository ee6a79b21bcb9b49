import pytest

from plasticity.domain.settings import ModelSettings
from plasticity.llm.model import price_of


@pytest.mark.parametrize(
    ("settings", "price"),
    [
        ({}, (1, 5)),
        ({"backend": "anthropic"}, (0.1, 0.5)),
        ({"name": "Claude-Sonnet-5-5"}, (3, 15)),
        ({"backend": "openai", "name": "new", "base_url": "https://example.test/v1"}, (10, 50)),
        ({"backend": "openai", "base_url": "http://localhost:11434/v1"}, (0, 0)),
        ({"input_price": 2, "output_price": 4}, (2, 4)),
    ],
)
def test_estimates_and_calls_share_one_price(settings, price):
    assert price_of(ModelSettings(**settings)) == price
