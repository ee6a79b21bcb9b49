"""Runs each registered hook as Claude Code would, and looks for a canary in its reply.

The hooks get a throwaway state folder, so a run fires no real learning, uses up no notice and
starts no job.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from plasticity.domain.describe import listed
from plasticity.domain.health import FIX, Diagnosis, Handler, Installation
from plasticity.domain.learning import Learning, Trigger
from plasticity.review.publish import compile_snapshot
from plasticity.runtime import detach, index, snapshot
from plasticity.store.store import Store

_PROMPT = "plasticity doctor canary"
_MUST_DELIVER = ("SessionStart", "SubagentStart", "UserPromptSubmit")


class _Failed(Exception):
    pass


def canary(store: Store, installed: Installation) -> Diagnosis:
    handlers = [each for each in installed.handlers() if each.ours]
    if not handlers:
        return Diagnosis("skip", "No hook is registered.")
    problems, seconds, word = [], [], f"canary-{os.urandom(4).hex()}"
    with tempfile.TemporaryDirectory() as folder:
        _prepare(store, Path(folder), word)
        for handler in handlers:
            try:
                seconds.append(_try(handler, Path(folder), word))
            except _Failed as failure:
                problems.append(f"{handler.event} {failure}")
    if problems:
        return Diagnosis("fail", listed(problems), FIX)
    slowest = f"the slowest in {max(seconds) * 1000:.0f} ms"
    return Diagnosis("pass", f"All {len(handlers)} hooks returned their canary, {slowest}.")


def _prepare(store: Store, state: Path, word: str) -> None:
    triggers = {"always": Trigger(always=True), "asked": Trigger(phrase=(_PROMPT,))}
    rules = [Learning(id=name, text=word, when=when).rule() for name, when in triggers.items()]
    meta = snapshot.Snapshot(compile_snapshot(store)).get("meta")
    meta |= {"home": str(state), "learnings": str(state)}
    meta["settings"]["deliver"]["agent_types"] = ["*"]
    (state / "snapshot").write_bytes(snapshot.pack({"meta": meta, **index.entries(rules)}))
    (state / "logs").mkdir()
    for name in triggers:
        (state / f"{name}.md").touch()


def _try(handler: Handler, state: Path, word: str) -> float:
    """The seconds that it took."""
    log, start = state / "logs/hook.log", time.monotonic()
    log.write_bytes(b"")
    output = _run(handler, state, word)
    if logged := log.read_text(encoding="utf-8").split():
        raise _Failed(f"raised {' in '.join(logged[2:4])}")
    try:
        reply = json.loads(output)
        echoed = word in reply["systemMessage"]
    except (ValueError, LookupError, TypeError):
        echoed = False
    if not echoed:
        raise _Failed("returned no canary")
    context = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    if handler.event in _MUST_DELIVER and not handler.is_async and word not in context:
        raise _Failed("ran, but delivered nothing")
    return time.monotonic() - start


def _run(handler: Handler, state: Path, word: str) -> bytes:
    payload = {
        "hook_event_name": handler.event,
        "plasticity_canary": word,
        "session_id": os.urandom(8).hex(),
        "cwd": str(state),
        "prompt": _PROMPT,
        "tool_name": handler.matcher.partition("|")[0],
        "tool_input": {"prompt": _PROMPT},
        "tool_calls": [],
    }
    if handler.event.startswith("Subagent"):
        payload |= {"agent_id": "canary", "agent_type": "general-purpose"}
    env = {**os.environ, "PLASTICITY_STATE": str(state), "CLAUDE_PROJECT_DIR": str(state)}
    shell = shutil.which("sh") or shutil.which("bash") or "/bin/sh"
    command, pipe = [shell, "-c", handler.command], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, **detach.OWN_GROUP
    ) as process:
        try:
            output, _ = process.communicate(json.dumps(payload).encode(), handler.timeout)
        except subprocess.TimeoutExpired:
            detach.kill_group(process.pid)
            raise _Failed(f"did not answer within {handler.timeout:g} s") from None
    if process.returncode:
        raise _Failed(f"exited with {process.returncode}")
    return bytes(output)
