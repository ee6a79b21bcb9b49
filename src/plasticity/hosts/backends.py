"""Chooses the backend that the settings name."""

from plasticity.domain.settings import ModelSettings
from plasticity.hosts import DEFAULT, HOSTS
from plasticity.llm.model import Model, ModelError


def connect(settings: ModelSettings) -> Model:
    """Nothing is sent until the model is asked. Raises `ModelError` if its extra is missing."""
    backend = settings.backend.lower()
    try:
        if backend == "anthropic":
            from plasticity.llm.anthropic_api import AnthropicApi

            return AnthropicApi(settings)
        if backend == "openai":
            from plasticity.llm.openai_api import OpenAiApi

            return OpenAiApi(settings)
    except ImportError:
        advice = f"it needs an extra; in your clone, run: uv tool install --force '.[{backend}]'"
        raise ModelError("unavailable", advice) from None
    return HOSTS.get(backend, DEFAULT).model(settings)
