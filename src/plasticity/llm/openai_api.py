"""Any OpenAI-compatible server as a backend. It needs the `openai` extra."""

import os
import re
from typing import Any

import msgspec
import openai

from plasticity.llm.model import Answer, Backend, ModelError, Request, Shape, within

_SMALLEST_CUT = 1024  # Half of the smallest context that a server has by default.
_CHARACTERS_A_TOKEN = 5.5  # Plain English has under 5, and all other text has fewer.


# The SDK does not check what a server sends, and compatible servers differ.
class _ChatMessage(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _TokenCounts(msgspec.Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _TokenCounts | None = None


class OpenAiApi(Backend):
    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        settings = self._settings
        if not settings.base_url:
            raise ModelError("unavailable", "the `openai` backend needs the setting model.base_url")
        with openai.OpenAI(
            api_key=os.environ.get("OPENAI_API_KEY") or "none",  # A local server wants none.
            base_url=settings.base_url,
            max_retries=0,
            timeout=settings.timeout + 1,
        ) as client:
            body = within(settings.timeout, lambda: self._send(client, request))
        try:
            completion = msgspec.json.decode(body, type=_Completion)
            choice, usage = completion.choices[0], completion.usage
        except (msgspec.DecodeError, UnicodeError, IndexError):
            raise ModelError("invalid", "the server sent no chat completion", None) from None
        cost = self.ceiling(request)
        if usage:
            cost = self._price.of(usage.prompt_tokens, usage.completion_tokens)
            _check_read_whole(request, usage.prompt_tokens, cost)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelError.declined(cost)
        if choice.finish_reason == "length":
            raise ModelError("truncated", "its answer was cut off", cost)
        return request.parse(choice.message.content or "", cost)

    def _send(self, client: openai.OpenAI, request: Request[Any]) -> bytes:
        # OpenAI's own newer models refuse `max_tokens`, which is all that some servers know.
        official = client.base_url.host == "api.openai.com"
        try:
            return client.chat.completions.with_raw_response.create(
                model=self._settings.name,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.prompt},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
                },
                max_tokens=openai.omit if official else request.max_tokens,
                max_completion_tokens=request.max_tokens if official else openai.omit,
            ).content
        except openai.APIStatusError as error:
            raise ModelError.from_status(error.status_code, error.message) from None
        except openai.APIConnectionError:
            raise ModelError("unavailable", f"{client.base_url} could not be reached") from None


def _check_read_whole(request: Request[Any], tokens: int, cost: float) -> None:
    """Ollama drops what does not fit its context, and only the count of tokens shows it."""
    sent = re.sub(r"(\W)\1+", r"\1", request.system + request.prompt)  # A run can be one token.
    if _SMALLEST_CUT <= tokens < len(sent) / _CHARACTERS_A_TOKEN:
        reason = (
            f"the server read only {tokens:,} tokens of {len(sent):,} characters. Raise its "
            "context length (OLLAMA_CONTEXT_LENGTH, for Ollama), or lower model.request_characters"
        )
        raise ModelError("unavailable", reason, cost)
