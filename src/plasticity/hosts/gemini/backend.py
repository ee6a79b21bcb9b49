"""The `gemini` CLI as a backend."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from plasticity.domain.paths import Paths
from plasticity.hosts import backend
from plasticity.hosts.gemini import Gemini
from plasticity.llm.model import Answer, ModelError, Request, Shape, model_name
from plasticity.store import files

_ISOLATION = ("--output-format=json", "--extensions=none", "--allowed-mcp-server-names=none")
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "general": {"maxAttempts": 1},
    "context": {"fileName": "no-such-file.md", "includeDirectoryTree": False},
}
_OWN_TOKENS = 4000  # What it says of the session, and the owner's own GEMINI.md.


class GeminiCli(backend.ProgramBackend):
    payer_names = r"(?:GEMINI|GOOGLE)_API_KEY|GOOGLE_(?:GENAI_USE_VERTEXAI|\w+_BASE_URL)"

    def ceiling(self, request: Request[Any]) -> float:
        return self._price.ceiling(request) + self._price.of(_OWN_TOKENS, 0)

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        paths, host, name = Paths.from_environment(), Gemini(), model_name(self._settings)
        # Always the same folder, as it keeps a record of each one that it is started in.
        folder = files.private_folder(paths.state / "gemini")
        asked = {
            "responseMimeType": "application/json",
            "responseJsonSchema": request.schema,
            "maxOutputTokens": request.max_tokens,
        }
        override = {"match": {"isChatModel": True}, "modelConfig": {"generateContentConfig": asked}}
        settings = {**_SETTINGS, "modelConfigs": {"customOverrides": [override]}}
        env = {
            **self.environment(),
            "GEMINI_CLI_HOME": str(host.folder(paths).parent),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # Or it would ignore our settings.
            "GEMINI_SYSTEM_MD": str(folder / "system.md"),
        }
        with FileLock(folder / "lock"):
            files.replace(folder / host.local_folder / "settings.json", json.dumps(settings))
            files.replace(folder / "system.md", request.system)
            try:
                arguments, timeout = [*_ISOLATION, f"--model={name}"], self._settings.timeout
                out, err = backend.run(host, arguments, request.escaped("@"), env, timeout, folder)
            finally:
                _delete_transcripts(host.transcript_folder(paths), folder)
        result = _result(out) or _result(err)
        if isinstance(error := result.get("error"), dict):
            raise _error(error)
        if "response" not in result:
            raise backend.no_result(host, out, err)
        used = [
            model.get("tokens", {}) for model in result.get("stats", {}).get("models", {}).values()
        ]
        cost = sum(
            self._price.of(t.get("prompt", 0), t.get("candidates", 0) + t.get("thoughts", 0))
            for t in used
        )
        answer = re.sub(r"\A```(?:json)?|```\Z", "", str(result["response"]).strip())
        return request.parse(answer, cost)


def _result(printed: bytes) -> dict[str, Any]:
    """The object that it prints last, after any warnings."""
    text = "\n" + printed.decode(errors="replace")
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.rindex("\n{") + 1)[0])
    except (ValueError, RecursionError):
        return {}


def _error(error: dict[str, Any]) -> ModelError:
    code, message = error.get("code"), str(error.get("message"))
    if isinstance(code, int) and code >= 400:
        return ModelError.from_status(code, message)
    return ModelError("unavailable", message[:200])


def _delete_transcripts(root: Path, folder: Path) -> None:
    """No switch stops it from writing one, and that would hold the extract."""
    for marker in root.glob(f"{folder.name}*/.project_root"):
        if os.path.realpath(os.fsdecode(marker.read_bytes().strip())) == os.path.realpath(folder):
            shutil.rmtree(marker.with_name("chats"), ignore_errors=True)
