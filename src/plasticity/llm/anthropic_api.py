"""The Anthropic API as a backend. It needs the `anthropic` extra and `ANTHROPIC_API_KEY`."""

import os
from typing import Any

import anthropic

from plasticity.llm.model import Answer, Backend, ModelError, Request, Shape, model_name, within


class AnthropicApi(Backend):
    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        settings, key = self._settings, os.environ.get("ANTHROPIC_API_KEY")
        if not key:
            raise ModelError("unavailable", "ANTHROPIC_API_KEY is not set")
        with anthropic.Anthropic(
            api_key=key,
            base_url=settings.base_url or None,
            max_retries=0,
            timeout=settings.timeout + 1,
        ) as client:
            message = within(settings.timeout, lambda: self._send(client, request))
        cost = self._price.of(message.usage.input_tokens, message.usage.output_tokens)
        if message.stop_reason == "refusal":
            raise ModelError.declined(cost)
        if message.stop_reason in (None, "max_tokens", "model_context_window_exceeded"):
            raise ModelError("truncated", "its answer was cut off", cost)
        return request.parse("".join(b.text for b in message.content if b.type == "text"), cost)

    def _send(self, client: anthropic.Anthropic, request: Request[Any]) -> anthropic.types.Message:
        try:
            with client.messages.stream(
                model=model_name(self._settings),
                max_tokens=request.max_tokens,
                system=request.system,
                messages=[{"role": "user", "content": request.prompt}],
                output_config={"format": {"type": "json_schema", "schema": request.schema}},
            ) as stream:
                return stream.get_final_message()
        except anthropic.APIStatusError as error:
            raise ModelError.from_status(error.status_code, error.message) from None
        except anthropic.APIConnectionError:
            raise ModelError("unavailable", f"{client.base_url} could not be reached") from None
        except Exception as error:  # A stream that breaks off surfaces as the transport's error.
            reason = f"its answer broke off ({type(error).__name__})"
            raise ModelError("truncated", reason, None) from None
