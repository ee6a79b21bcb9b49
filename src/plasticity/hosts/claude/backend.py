"""The `claude` CLI as a backend.

It loads none of the owner's settings, whose plan mode or choice of models would reach the call.
What it needs of them to reach a server is passed on.
"""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.hosts import backend
from plasticity.hosts.claude import ClaudeCode
from plasticity.hosts.settings_file import SettingsFile
from plasticity.llm.model import Answer, ModelError, Request, Shape

_ISOLATION = (
    *("--safe-mode", "--setting-sources=", "--tools=", "--no-session-persistence"),
    *("--strict-mcp-config", "--disable-slash-commands"),
)
_KEY, _KEY_HELPER = "ANTHROPIC_API_KEY", "apiKeyHelper"
_KEPT_SETTINGS = ("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "cleanupPeriodDays")
# With CLAUDECODE set, the CLI takes itself for a nested session. The others change what is asked.
_DROPPED = re.compile(r"CLAUDECODE|CLAUDE_CODE_(?:EFFORT_LEVEL|EXTRA_BODY)")
_MODEL_VARIABLE = re.compile(r"(?:ANTHROPIC|CLAUDE_CODE)_(?:\w+_)?MODEL")
_FAMILY = re.compile(r"haiku|sonnet|opus", re.I)


class _Result(msgspec.Struct):
    type: str = ""
    subtype: str = ""
    is_error: bool = False
    total_cost_usd: float = 0
    stop_reason: str | None = None
    api_error_status: int | None = None
    result: str | None = None
    structured_output: Any = None
    models: dict[str, Any] = msgspec.field(default_factory=dict, name="modelUsage")


class ClaudeCli(backend.ProgramBackend):
    payer_names = (
        rf"{_KEY}|{_KEY_HELPER}|ANTHROPIC_(?:AUTH_TOKEN|BASE_URL|PROFILE)|"
        r"CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)"
    )

    def ceiling(self, request: Request[Any]) -> float:
        """The CLI asks again after a bad answer, and checks its budget only after spending.

        So it can spend its budget and then one more turn, which also carries the earlier answers.
        """
        return 3 * self._price.ceiling(request)

    def inherited(self) -> dict[str, str]:
        """The owner's `env` setting outranks the environment, as it does in the CLI."""
        own = _own_settings()
        given = own["env"] if isinstance(own.get("env"), dict) else {}
        given = {**os.environ, **given, _KEY_HELPER: own.get(_KEY_HELPER) or ""}
        return {name: str(value) for name, value in given.items()}

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        env = self.environment()
        # The first release's terms named only the login, so a key pays only where there is none.
        try_login = self._agreed is None and self.payers() == (_KEY,)
        result = self._run(request, env | {_KEY: ""} if try_login else env)
        if try_login and _is_logged_out(result):
            result = self._run(request, env)
        if _is_logged_out(result):
            advice = "Log in, or to pay with a key, set it and run: plasticity model on"
            raise ModelError("unavailable", f"`claude` is not logged in. {advice}")
        # An organisation's policy still applies, and can replace the model without a word.
        if result.models and all(map(self._is_another, result.models)):
            reason = f"`claude` used {', '.join(result.models)} in place of {self._settings.name}"
            raise ModelError("substituted", reason, result.total_cost_usd)
        return _answer(request, result)

    def _is_another(self, model: str) -> bool:
        """A name with no family, such as a provider's own id, cannot be compared."""
        wanted, found = _family(self._settings.name), _family(model)
        return bool(wanted and found != wanted and (found or "claude-" in model))

    def _run(self, request: Request[Any], given: dict[str, str]) -> _Result:
        wanted, own = _family(self._settings.name), _own_settings()
        env = {
            name: value
            for name, value in given.items()
            if not _DROPPED.fullmatch(name)
            # A cloud provider needs its own id for the same model.
            and (not _MODEL_VARIABLE.fullmatch(name) or _family(value) == wanted)
        }
        switches = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens),
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "MAX_THINKING_TOKENS": "0",
        }
        settings = {name: own[name] for name in _KEPT_SETTINGS if name in own} | {"env": switches}
        if helper := env.pop(_KEY_HELPER, ""):
            settings[_KEY_HELPER] = helper
        # In files, because on Windows `claude.cmd` cuts a command line at its first line end.
        with tempfile.TemporaryDirectory(prefix="plasticity-") as scratch:
            settings_file, system_file = Path(scratch, "settings.json"), Path(scratch, "system")
            settings_file.write_bytes(json.dumps(settings).encode())
            system_file.write_bytes(request.system.encode())
            arguments = [
                *("-p", f"--model={self._settings.name}", *_ISOLATION),
                *("--max-budget-usd", f"{self._price.ceiling(request):.6f}"),
                *("--settings", str(settings_file), "--system-prompt-file", str(system_file)),
                *("--output-format", "json", "--json-schema", json.dumps(request.schema)),
            ]
            prompt, timeout = request.escaped("@"), self._settings.timeout
            out, err = backend.run(ClaudeCode(), arguments, prompt, env | switches, timeout)
        return _result(out, err)


def _own_settings() -> dict[str, Any]:
    try:
        return SettingsFile(ClaudeCode().settings_file(Paths.from_environment())).data
    except (PlasticityError, OSError):  # The CLI passes over a broken file too.
        return {}


def _family(model: str) -> str:
    return found[0].lower() if (found := _FAMILY.search(model)) else ""


def _is_logged_out(result: _Result) -> bool:
    return result.is_error and "not logged in" in (result.result or "").lower()


def _result(out: bytes, err: bytes) -> _Result:
    try:
        # With `verbose` on, the CLI prints every message, and the result last.
        found = msgspec.json.decode(out, type=_Result | list[_Result])
        return found[-1] if isinstance(found, list) else found
    except (msgspec.DecodeError, UnicodeError, IndexError):
        if b"unknown option" in err:
            raise ModelError("unavailable", "`claude` is too old. Run: claude update") from None
        raise backend.no_result(ClaudeCode(), out, err) from None


def _answer(request: Request[Shape], result: _Result) -> Answer[Shape]:
    cost, said = result.total_cost_usd, result.result or result.subtype
    if result.stop_reason == "refusal":
        raise ModelError.declined(cost)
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
