"""Runs each registered hook as its host would, and looks for a canary in its reply.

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
from plasticity.domain.health import FIX, Diagnosis, Handler
from plasticity.domain.learning import Learning, Trigger
from plasticity.hosts import connected
from plasticity.hosts.host import Host, SampleEvent
from plasticity.review.publish import compile_snapshot
from plasticity.runtime import detach, index, snapshot
from plasticity.store import Store

_PROMPT = "plasticity doctor canary"


class _Failed(Exception):
    pass


def canary(store: Store, project: Path | None) -> Diagnosis:
    handlers = [
        (host, hook)
        for host in connected(store.paths)
        for hook in host.connection.handlers(store, project)
        if hook.ours
    ]
    if not handlers:
        return Diagnosis("skip", "No hook is registered.")
    problems, seconds, word = [], [], f"canary-{os.urandom(4).hex()}"
    with tempfile.TemporaryDirectory() as folder:
        _prepare(store, Path(folder), word)
        for host, handler in handlers:
            try:
                seconds.append(_try(host, handler, Path(folder), word))
            except _Failed as failure:
                problems.append(f"{host.title}'s {handler.event} {failure}")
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


def _try(host: Host, handler: Handler, state: Path, word: str) -> float:
    """The seconds that it took."""
    log, start = state / "logs/hook.log", time.monotonic()
    log.write_bytes(b"")
    event = host.connection.sample_event(handler, state, _PROMPT)
    output = _run(handler, event, state, word)
    if logged := log.read_text(encoding="utf-8").split():
        raise _Failed(f"raised {' in '.join(logged[2:4])}")
    try:
        message, context = host.connection.read_reply(json.loads(output))
    except (ValueError, LookupError, TypeError):
        message = context = ""
    if word not in message:
        raise _Failed("returned no canary")
    if event.delivers and not handler.is_async and word not in context:
        raise _Failed("ran, but delivered nothing")
    return time.monotonic() - start


def _run(handler: Handler, event: SampleEvent, state: Path, word: str) -> bytes:
    payload = {**event.payload, "plasticity_canary": word}
    env = {**os.environ, **event.environment, "PLASTICITY_STATE": str(state)}
    shell = shutil.which("sh") or shutil.which("bash") or "/bin/sh"
    command, pipe = handler.words or (shell, "-c", handler.command), subprocess.PIPE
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
