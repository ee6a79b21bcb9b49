"""What a request costs."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from plasticity.domain.settings import ModelSettings
from plasticity.llm.model import Request

_FRAMING_TOKENS = 1000  # What a backend adds around the request.
_BYTES_A_TOKEN = 3.5
_LIKELY_OUTPUT_TOKENS = 400


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6

    def likely(self, request: Request[Any]) -> float:
        return self.of(len(request.text.encode()) / _BYTES_A_TOKEN, _LIKELY_OUTPUT_TOKENS)

    def ceiling(self, request: Request[Any]) -> float:
        """No tokenizer makes more than one token of a byte."""
        return self.of(len(request.text.encode()) + _FRAMING_TOKENS, request.max_tokens)


# The first part of a name that matches wins. A family has the price of its dearest current model,
# as the CLI's version decides what an alias means.
_LIST = {
    "haiku-5": Price(0.1, 0.5),
    "haiku": Price(1, 5),
    "sonnet": Price(3, 15),
    "opus": Price(5, 25),
}
_UNKNOWN = Price(10, 50)  # High, so that the caps err on the owner's side.
_ALIASES = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-5", "opus": "claude-opus-5-5"}


def model_name(settings: ModelSettings) -> str:
    """As it is sent. The Anthropic API does not know the CLI's aliases."""
    aliases = _ALIASES if settings.backend.lower() == "anthropic" else {}
    return aliases.get(settings.name.lower(), settings.name)


def is_local(settings: ModelSettings) -> bool:
    loopback = urlsplit(settings.base_url).hostname in ("localhost", "127.0.0.1", "::1")
    return settings.backend.lower() == "openai" and loopback


def price_of(settings: ModelSettings) -> Price:
    if settings.input_price or settings.output_price or is_local(settings):
        return Price(settings.input_price, settings.output_price)
    name = model_name(settings).lower()
    return next((price for part, price in _LIST.items() if part in name), _UNKNOWN)
