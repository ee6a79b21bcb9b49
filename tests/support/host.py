"""Runs the Claude Code CLI from the `claude-agent-sdk` wheel against the scripted model."""

import importlib.util
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.model import DUMMY_KEY, Request, mock_api

BINARY = Path(importlib.util.find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"


@dataclass(frozen=True)
class Result:
    requests: list[Request]
    returncode: int
    stdout: str
    stderr: str

    @property
    def main(self):
        return [request for request in self.requests if request.agent_id is None]

    @property
    def subagents(self):
        return [request for request in self.requests if request.agent_id]


class Claude:
    name, api, ready = "claude", Request, "❯"

    def __init__(self, machine):
        self.machine = machine

    def environment(self, base_url):
        """The CLI's whole environment. Nothing is inherited."""
        return {
            **self.machine.env,
            "ANTHROPIC_BASE_URL": base_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def interactive_command(self):
        answered = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.machine.project): {"hasTrustDialogAccepted": True}},
        }
        (self.machine.paths.claude / ".claude.json").write_text(json.dumps(answered))
        return [BINARY]

    def run(self, prompt, turns=(), *args, cwd=None, allow="Bash,Read,Edit,Write,Agent"):
        """One headless session."""
        with mock_api(turns) as (base_url, requests):
            done = subprocess.run(
                [BINARY, "-p", "--allowedTools", allow, *args],
                input=prompt,
                env=self.environment(base_url),
                cwd=cwd or self.machine.project,
                capture_output=True,
                text=True,
                timeout=180,
            )
        return Result(requests, done.returncode, done.stdout, done.stderr)
