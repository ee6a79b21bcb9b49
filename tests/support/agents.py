"""Runs the real Codex and Gemini CLI against the scripted model.

A script names Claude Code's tools, as learnings do, and each API puts them in its own terms. So
one script drives all three programs.
"""

import json
import os
import signal
import subprocess
import uuid
from pathlib import Path

from plasticity.hosts import HOSTS
from plasticity.install.init import install
from tests.support.host import Result
from tests.support.model import DUMMY_KEY, Request, event_stream, mock_api, strings

PROGRAMS = Path(__file__).parents[2] / ".tools/node_modules/.bin"


class _Agent:
    """Its program is on the machine's PATH, and reaches the model that `environment` names."""

    options = ""

    def __init__(self, machine, node):
        self.machine, self.folder = machine, machine.home / f".{self.name}"
        self.folder.mkdir(exist_ok=True)
        self.program = machine.bin / self.name
        machine.program(self.name, f'exec "{node}" "{PROGRAMS / self.name}" {self.options} "$@"')

    def connect(self):
        install(self.machine.store, HOSTS[self.name])
        return self

    def run(self, prompt, turns=(), *args):
        """One headless session."""
        with (
            mock_api(turns, self.api) as (base_url, requests),
            subprocess.Popen(
                self.headless_command(*args),
                env=self.environment(base_url),
                cwd=self.machine.project,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            ) as process,
        ):
            try:
                out, err = process.communicate(prompt, 180)
            except BaseException:  # Node is only Codex's launcher.
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return Result([r for r in requests if not r.is_side_call], process.returncode, out, err)


class _Responses(Request):
    @property
    def is_for_a_model(self):
        return self.path == "/v1/responses"

    @property
    def is_side_call(self):
        about = json.loads(self.headers.get("x-codex-turn-metadata", "{}"))
        return bool({*map(about.get, ("request_kind", "thread_source"))} & _CODEX_SIDE_CALLS)

    @property
    def agent_id(self):
        return self.headers.get("x-openai-subagent")

    @property
    def text(self):
        said = [item for item in self.body["input"] if "tools" not in item]
        return "\n".join(strings([self.body.get("instructions"), said]))

    @property
    def tools(self):
        groups = [g for part in (self.body, *self.body["input"]) for g in part.get("tools") or ()]
        return [tool.get("name", tool["type"]) for g in groups for tool in g.get("tools", [g])]

    def answer(self, turn):
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        usage = {"input_tokens": turn.input_tokens, "output_tokens": 50}
        usage["total_tokens"] = sum(usage.values())
        items = map(self._item, turn.blocks)
        return event_stream(
            [
                {"type": "response.created", "response": response},
                *({"type": "response.output_item.done", "item": item} for item in items),
                {"type": "response.completed", "response": {**response, "usage": usage}},
            ]
        )

    def _item(self, block):
        if block["type"] == "text":
            content = [{"type": "output_text", "text": block["text"]}]
            name = f"msg_{uuid.uuid4().hex}"
            return {"type": "message", "id": name, "role": "assistant", "content": content}
        name, given = _codex_call(block["name"], block["input"])
        if name in ("exec_command", "apply_patch") and name not in self.tools:
            name, given = "exec", f"text(await tools.{name}({json.dumps(given)}));"
        space, _, name = name.rpartition(".")
        item = {"call_id": f"call_{uuid.uuid4().hex}", "name": name}
        if isinstance(given, str):
            return {**item, "type": "custom_tool_call", "input": given}
        item |= {"namespace": space} if space else {}
        return {**item, "type": "function_call", "arguments": json.dumps(given)}


_CODEX_SIDE_CALLS = {"compaction", "thread_title"}


def _codex_call(tool, given):
    def marked(mark, key):
        return "".join(f"{mark}{line}\n" for line in given[key].splitlines())

    if tool == "Bash":
        return "exec_command", {"cmd": given["command"], "login": False}
    if tool == "Read":
        return "exec_command", {"cmd": f"cat {given['file_path']}", "login": False}
    if tool == "Agent":
        return "collaboration.spawn_agent", {"task_name": "helper", "message": given["prompt"]}
    if tool == "Write":
        body = f"*** Add File: {given['file_path']}\n{marked('+', 'content')}"
    elif tool == "Edit":
        hunk = marked("-", "old_string") + marked("+", "new_string")
        body = f"*** Update File: {given['file_path']}\n@@\n{hunk}"
    else:
        return tool, given
    return "apply_patch", f"*** Begin Patch\n{body}*** End Patch\n"


class Codex(_Agent):
    name, api, ready = "codex", _Responses, "OpenAI Codex"
    trusting = True
    """Whether to use Codex's switch for automation, which runs hooks that nobody has reviewed."""

    options = " ".join(
        f'-c "{setting}"'
        for setting in (
            "model_provider=mock",
            "model_providers.mock.name=mock",
            "model_providers.mock.base_url=$MOCK_URL/v1",
            "model_providers.mock.env_key=MOCK_API_KEY",
            "model_providers.mock.request_max_retries=0",
            "model_providers.mock.stream_max_retries=0",
            "check_for_update_on_startup=false",
            "analytics.enabled=false",
            "feedback.enabled=false",
            "otel.metrics_exporter=none",
            "features.plugins=false",
        )
    )

    def __init__(self, machine, node):
        super().__init__(machine, node)
        project = json.dumps(str(machine.project))
        (self.folder / "config.toml").write_text(f'[projects.{project}]\ntrust_level = "trusted"\n')

    def environment(self, base_url):
        return {**self.machine.env, "MOCK_URL": base_url, "MOCK_API_KEY": DUMMY_KEY}

    def interactive_command(self):
        # Its sandbox needs a user namespace, which a container may not give.
        options = ["--sandbox=danger-full-access"]
        return [self.program, *options, *["--dangerously-bypass-hook-trust"] * self.trusting]

    def headless_command(self, *args):
        return [self.program, "exec", *self.interactive_command()[1:], *args, "-"]


class _GenerateContent(Request):
    @property
    def is_for_a_model(self):
        return "generatecontent" in self.path.lower()

    @property
    def is_side_call(self):
        return ":streamGenerateContent" not in self.path

    @property
    def agent_id(self):
        return "subagent" if "complete_task" in self.tools else None

    @property
    def text(self):
        return "\n".join(strings([self.body.get("systemInstruction"), self.body.get("contents")]))

    @property
    def tools(self):
        groups = self.body.get("tools") or ()
        return [tool["name"] for group in groups for tool in group.get("functionDeclarations", ())]

    def answer(self, turn):
        parts = [{"text": "{}"}] if self.is_side_call else [*map(_gemini_part, turn.blocks)]
        usage = {"promptTokenCount": turn.input_tokens, "candidatesTokenCount": 50}
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        body = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        if self.is_side_call:
            return "application/json", body
        return "text/event-stream", f"data: {body}\n\n"


def _gemini_part(block):
    if block["type"] == "text":
        return {"text": block["text"]}
    given = block["input"]
    name, given = {
        "Bash": ("run_shell_command", given),
        "Read": ("read_file", given),
        "Write": ("write_file", given),
        "Edit": ("replace", {**given, "instruction": "Edit it."}),
        "Agent": ("invoke_agent", {"agent_name": "generalist", "prompt": given.get("prompt")}),
    }.get(block["name"], (block["name"], given))
    return {"functionCall": {"name": name, "args": given}}


class Gemini(_Agent):
    name, api, ready = "gemini", _GenerateContent, "Type your message"

    def __init__(self, machine, node):
        super().__init__(machine, node)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.folder / "settings.json").write_text(json.dumps(settings, indent=2))

    def environment(self, base_url):
        return {
            **self.machine.env,
            "GOOGLE_GEMINI_BASE_URL": base_url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def interactive_command(self):
        # Naming a model saves the call that would choose one.
        return [self.program, "--model=gemini-2.5-pro", "--approval-mode=yolo"]

    def headless_command(self, *args):
        return [*self.interactive_command(), *args]
