"""Checks for what in Claude Code itself can get in the way."""

import re
import subprocess
from pathlib import Path

from plasticity.domain.describe import listed
from plasticity.domain.health import Diagnosis, Handler
from plasticity.domain.settings import DeliverSettings, ModelSettings
from plasticity.hosts.claude import ClaudeCode
from plasticity.runtime import regex
from plasticity.runtime.wire.claude import AGENT_TOOLS
from plasticity.store import Store

_FIRST_WITH_SUBAGENT_START = (2, 0, 43)
_FIRST_TO_SKIP_UNKNOWN_EVENTS = (2, 1, 101)
_FIRST_WITH_SAFE_MODE = (2, 1, 169)


def version(store: Store) -> Diagnosis:
    program = ClaudeCode().program()
    if program is None:
        return Diagnosis("skip", "There is no `claude` on PATH to ask.")
    try:
        done = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=20)
        found = re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
    except (OSError, subprocess.TimeoutExpired):
        found = None
    if found is None:
        return Diagnosis("warn", f"{program} did not give its version.", "claude update")
    number, name = tuple(map(int, found.groups())), f"Claude Code {found[0].decode()}"
    if number < _FIRST_WITH_SUBAGENT_START:
        return Diagnosis(
            "fail", f"{name} has no hook for the start of a subagent.", "claude update"
        )
    settings = store.config[ModelSettings]
    is_backend = settings.backend.lower() == ClaudeCode.name and store.spend.consent(settings)
    no_model = f"{name} has no --safe-mode, without which it cannot be the model backend."
    if number < _FIRST_WITH_SAFE_MODE and is_backend:
        return Diagnosis("fail", no_model, "claude update")
    if number < _FIRST_TO_SKIP_UNKNOWN_EVENTS:
        problem = f"{name} ignores all of settings.json if that names a newer hook event."
        return Diagnosis("warn", problem, "claude update")
    if number < _FIRST_WITH_SAFE_MODE:
        return Diagnosis("warn", no_model, "claude update")
    return Diagnosis("pass", f"{name}.")


def agent_rewrite(store: Store, project: Path | None) -> Diagnosis:
    if not store.config[DeliverSettings].match_tasks:
        return Diagnosis("skip", "Learnings are not added to subagents' tasks.")
    rivals = [
        f"`{hook.command}` in {hook.file}"
        for hook in ClaudeCode().connection.handlers(store, project)
        if _rival(hook)
    ]
    if rivals:
        problem = "Of two hooks that rewrite the Agent call only one wins, and these also see it"
        fix = "if it does rewrite it: plasticity config deliver.match_tasks false"
        return Diagnosis("warn", f"{problem}: {listed(rivals)}", fix)
    return Diagnosis("pass", "No other hook sees the Agent call.")


def _rival(handler: Handler) -> bool:
    pattern = "" if handler.matcher in ("", "*") else f"^(?:{handler.matcher})$"
    sees_it = any(regex.search(pattern, tool) for tool in AGENT_TOOLS)
    return sees_it and not handler.ours and handler.event == "PreToolUse"
