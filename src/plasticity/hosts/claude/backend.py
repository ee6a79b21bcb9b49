"""The `claude` CLI as a backend. It uses the login that the owner already has."""

import json
import os
from typing import Any

import msgspec

from plasticity.hosts import backend
from plasticity.hosts.claude import ClaudeCode
from plasticity.llm.model import Answer, Backend, ModelError, Request, Shape

_ISOLATION = (
    *("--safe-mode", "--tools", "", "--no-session-persistence"),
    *("--strict-mcp-config", "--disable-slash-commands"),
)


class _Result(msgspec.Struct):
    type: str = ""
    subtype: str = ""
    is_error: bool = False
    total_cost_usd: float = 0
    stop_reason: str | None = None
    api_error_status: int | None = None
    result: str | None = None
    structured_output: Any = None


class ClaudeCli(Backend):
    def ceiling(self, request: Request[Any]) -> float:
        """The CLI asks again after a bad answer, and checks its budget only after spending.

        So it can spend its budget and then one more turn, which also carries the earlier answers.
        """
        return 3 * self._price.ceiling(request)

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        # Given as settings too, as the owner's own `env` setting outranks the environment.
        switches = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens),
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "MAX_THINKING_TOKENS": "0",
        }
        arguments = [
            *("-p", *_ISOLATION),
            *("--settings", json.dumps({"env": switches})),
            *("--system-prompt", request.system, f"--model={self._settings.name}"),
            *("--max-budget-usd", f"{self._price.ceiling(request):.6f}"),
            *("--output-format", "json", "--json-schema", json.dumps(request.schema)),
        ]
        # With CLAUDECODE set, the CLI takes itself for a nested session.
        env = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
        timeout = self._settings.timeout
        out, err = backend.run(
            ClaudeCode(), arguments, request.escaped("@"), env | switches, timeout
        )
        return _answer(request, _result(out, err))


def _result(out: bytes, err: bytes) -> _Result:
    try:
        # With `verbose` on, the CLI prints every message, and the result last.
        found = msgspec.json.decode(out, type=_Result | list[_Result])
        return found[-1] if isinstance(found, list) else found
    except (msgspec.DecodeError, UnicodeError, IndexError):
        raise backend.no_result(ClaudeCode(), out, err) from None


def _answer(request: Request[Shape], result: _Result) -> Answer[Shape]:
    cost, said = result.total_cost_usd, result.result or result.subtype
    if result.subtype == "error_max_budget_usd":
        raise ModelError("over-budget", "it went over the budget for one call", cost)
    if result.subtype == "error_max_structured_output_retries":
        raise ModelError("invalid", "its answer did not fit the schema", cost)
    if result.stop_reason == "max_tokens" or (result.is_error and "output token maximum" in said):
        raise ModelError("truncated", "its answer was cut off", cost)
    if result.api_error_status:
        raise ModelError.from_status(result.api_error_status, said, cost)
    if result.is_error:  # The subtype of an API error is `success`.
        raise ModelError("unavailable", said[:200], cost)
    return request.parse(msgspec.json.encode(result.structured_output), cost)
