"""The `codex` CLI as a backend."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from plasticity.domain.paths import Paths
from plasticity.hosts import backend
from plasticity.hosts.codex import Codex
from plasticity.hosts.codex.records import as_object
from plasticity.llm.model import Answer, ModelError, Request, Shape, model_name

_FEATURES = ("hooks", "shell_tool", "view_image", "multi_agent", "goals", "apps", "plugins")
_SETTINGS = (
    *("agents.enabled=false", "web_search=disabled", "project_doc_max_bytes=0"),
    "tools.experimental_request_user_input.enabled=false",
)
_ISOLATION = (
    *("--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox=read-only"),
    *(f"--config=features.{name}=false" for name in _FEATURES),
    *(f"--config={setting}" for setting in _SETTINGS),
)
_OWN_TOKENS = 8000  # Its list of skills, and the owner's own AGENTS.md.


class CodexCli(backend.ProgramBackend):
    payer_names = "CODEX_API_KEY|OPENAI_BASE_URL"
    _catalog: str | None = None

    def ceiling(self, request: Request[Any]) -> float:
        """Codex has no limit on an answer's length, so room is left for the model's reasoning."""
        return self._price.ceiling(request) + self._price.of(_OWN_TOKENS, request.max_tokens)

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        host, name = Codex(), model_name(self._settings)
        env = self.environment()
        if (home := host.folder(Paths.from_environment())).is_dir():
            env["CODEX_HOME"] = str(home)
        with tempfile.TemporaryDirectory(prefix="plasticity-") as scratch:
            paths = {part: Path(scratch, part) for part in ("schema", "instructions", "catalog")}
            paths["schema"].write_text(json.dumps(request.schema), encoding="utf-8")
            paths["instructions"].write_text(request.system, encoding="utf-8")
            settings = {"model_instructions_file": str(paths["instructions"])}
            if self._catalog is None:
                self._catalog = self._without_tools(name, env)
            if self._catalog:
                paths["catalog"].write_text(self._catalog, encoding="utf-8")
                settings["model_catalog_json"] = str(paths["catalog"])
            arguments = [
                *("exec", *_ISOLATION, "--json", f"--model={name}"),
                *(f"--config={key}={json.dumps(value)}" for key, value in settings.items()),
                *(f"--output-schema={paths['schema']}", "-"),
            ]
            prompt = request.escaped("@$")  # `$name` would load that skill.
            out, err = backend.run(host, arguments, prompt, env, self._settings.timeout)
        events = [as_object(line) for line in out.decode(errors="replace").split("\n")]
        last = {as_object(e.get("item")).get("type") or e.get("type"): e for e in events}
        if "turn.completed" not in last:
            if failure := str(
                as_object(last.get("turn.failed", {}).get("error")).get("message", "")
            ):
                raise _error(failure)
            raise backend.no_result(host, out, err)
        usage = as_object(last["turn.completed"].get("usage"))
        cost = self._price.of(usage.get("input_tokens", 0), usage.get("output_tokens", 0))
        answer = str(last.get("agent_message", {}).get("item", {}).get("text"))
        return request.parse(answer.replace("\\\\u0024", "$"), cost)

    def _without_tools(self, name: str, env: dict[str, str]) -> str:
        """The model's entry in the catalogue brings tools that no switch removes."""
        arguments = ["debug", "models", "--bundled"]
        out, _ = backend.run(Codex(), arguments, "", env, self._settings.timeout)
        models = as_object(out.decode(errors="replace")).get("models") or ()
        bare: dict[str, object] = {
            "tool_mode": None,
            "apply_patch_tool_type": None,
            "experimental_supported_tools": [],
            "supports_search_tool": False,
            "default_service_tier": None,  # Or it asks for the fast one, at a higher price.
        }
        chosen = [{**model, **bare} for model in models if model.get("slug") == name]
        return json.dumps({"models": chosen}) if chosen else ""


def _error(message: str) -> ModelError:
    if status := re.search(r"status:? (\d{3})", message):
        return ModelError.from_status(int(status[1]), message)
    if "max_output_tokens" in message:
        return ModelError("truncated", "its answer was cut off", None)
    # It passes on the API's own JSON only for a request that was refused.
    return ModelError("refused" if message.startswith("{") else "unavailable", message[:200])
