"""The only way to the model: with the owner's consent, redacted, and inside the caps."""

import dataclasses
import os
from functools import cached_property
from typing import Any

import msgspec

from plasticity.domain.settings import ModelSettings
from plasticity.hosts import DEFAULT, HOSTS
from plasticity.hosts.backend import ProgramBackend
from plasticity.llm.model import Answer, Model, ModelError, Payers, Request, Shape, instructions
from plasticity.safety import untrusted
from plasticity.safety.redact import redact
from plasticity.store import Store


def connect(settings: ModelSettings, agreed: Payers | None = None) -> Model:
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
    return HOSTS.get(backend, DEFAULT).model(settings, agreed)


def payers(settings: ModelSettings) -> Payers:
    """What a host's program would now use before its login."""
    model = HOSTS[name].model(settings) if (name := settings.backend.lower()) in HOSTS else None
    return model.payers() if isinstance(model, ProgramBackend) else ()


class NotAllowed(ModelError):
    """A cap or the lack of consent stopped the call before anything was sent."""

    def __init__(self, reason: str) -> None:
        super().__init__("over-budget", reason)
        self.args = (f"No model call was made: {reason}.",)


class Budgeted:
    """One run. Use the same instance for all of a job's calls."""

    def __init__(self, store: Store, backend: Model | None = None) -> None:
        self._store = store
        self._given = backend
        self._run = os.urandom(8).hex()

    @cached_property
    def _backend(self) -> Model:
        """An SDK is slow to import, and most sweeps have nothing to ask."""
        settings = self._store.config[ModelSettings]
        consent = self._store.spend.consent(settings)
        return self._given or connect(settings, consent.payers if consent else ())

    def ceiling(self, request: Request[Any]) -> float:
        return self._backend.ceiling(request)

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        request = as_sent(request)
        ceiling = self.ceiling(request)
        reservation = self._reserve(request.purpose, ceiling)
        try:
            answer = self._backend.ask(request)
        except ModelError as error:
            cost = ceiling if error.cost is None else error.cost
            self._store.spend.settle(reservation, error.kind, cost)
            if error.kind == "substituted":  # Or every run would pay for it once more.
                self._store.spend.withdraw()
                advice = "Set model.name to one that is allowed, then run: plasticity model on"
                self._store.notify("model", f"the model is off, as {error.reason}. {advice}")
            # A server's error can quote the key that it refused.
            raise ModelError(error.kind, redact(error.reason), cost) from None
        self._store.spend.settle(reservation, "valid", answer.cost)
        return answer

    def _reserve(self, purpose: str, dollars: float) -> int:
        """One write transaction, so that two runs cannot both take the last dollar."""
        store, spend = self._store, self._store.spend
        with store.db.transaction():
            consent = spend.consent(store.config[ModelSettings])
            if consent is None:
                raise NotAllowed("you have not agreed to this model. Run: plasticity model on")
            for name, spent, cap in (
                ("week", spend.week(store.now()).dollars, consent.week_cap),
                ("run", spend.of_run(self._run).dollars, consent.run_cap),
            ):
                if spent + dollars > cap or not cap:
                    raise NotAllowed(
                        f"it could cost ${dollars:.3f}, and this {name} has used ${spent:.3f} of "
                        f"its ${cap:g} cap (model.{name}_cap)"
                    )
            return spend.reserve(store.now(), self._run, purpose, dollars)


def as_sent(request: Request[Shape]) -> Request[Shape]:
    return dataclasses.replace(request, material=redact(request.material))


def budgeted_model(store: Store) -> Model | None:
    """None without consent, or with the backend `none`. Its `ask` raises `ModelError`."""
    return Budgeted(store) if store.spend.consent(store.config[ModelSettings]) else None


class Point(msgspec.Struct):
    id: str
    text: str


class Reworded(msgspec.Struct):
    points: list[Point]


def reworded(
    model: Model | None,
    purpose: str,
    prompt: str,
    items: list[dict[str, Any]],
    file: str | None = None,
) -> dict[str, str]:
    """Each item's new text by its `id`, empty where the model gave no safe one.

    There are none without a model or if the call fails. `file` is the text that they are notes on.
    """
    if not model or not items:
        return {}
    material = msgspec.json.encode(items if file is None else {"file": file, "notes": items})
    request = Request(purpose, instructions(prompt), material.decode(), Reworded)
    try:
        points = model.ask(request).value.points
    except ModelError:
        return {}
    texts = {
        p.id: p.text.strip() for p in points if p.text.strip() and not untrusted.refusal(p.text)
    }
    return {item["id"]: texts.get(item["id"], "") for item in items}
