"""Reads one event from stdin, runs its handlers and prints their reply."""

import sys

from plasticity.runtime.hook.session import Session
from plasticity.runtime.startup import append, dumps, getenv, loads, system

# The modules of this package whose `handle(session)` runs for an event, in order. Each is
# imported only when its event comes.
HANDLERS = {
    "SessionStart": ("always", "continuity", "notices", "team", "upkeep"),
    "SessionEnd": ("upkeep", "continuity", "offer"),
    "SubagentStart": ("always",),
    "UserPromptSubmit": ("prompt", "offer"),
    "UserPromptExpansion": ("learn",),
    "PreToolUse": ("guard", "task"),
    "PostToolUse": ("known_error", "finish"),
    "PostToolUseFailure": ("known_error", "finish"),
    "PostToolBatch": ("known_error",),
    "Stop": ("finish", "offer"),
    "SubagentStop": ("finish",),
}


def main() -> None:
    """The launcher's arguments are: this code's folder, the state folder, library folders."""
    state, event = sys.argv[2], "unknown"
    try:
        with open(0, "rb", buffering=0) as stdin:
            payload = loads(stdin.read().decode("utf-8", "replace"))
        event = payload["hook_event_name"]
        sys.path.extend(sys.argv[3:])
        session = Session(state, payload)
        for name in ("meaning",) if getenv("PLASTICITY_ASYNC") else HANDLERS.get(event, ()):
            try:
                __import__(f"plasticity.runtime.hook.{name}", fromlist=["handle"]).handle(session)
            except Exception as error:  # One broken handler must not lift another's guard.
                _log(state, event, error)
        if "plasticity_canary" in payload:  # `doctor` checks that this event runs to its end.
            session.messages.append(payload["plasticity_canary"])
        reply = session.reply()
        if reply:
            sys.stdout.write(dumps(reply))
            sys.stdout.flush()
    except BaseException as error:  # A hook must never hurt the session; `doctor` reads the log.
        _log(state, event, error)
    system._exit(0)  # Nothing is left to flush, and tearing down the interpreter takes time.


def _log(state: str, event: object, error: BaseException) -> None:
    """Name the error and its place but not its message, which could quote the session."""
    import time

    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f"{trace.tb_frame.f_globals['__name__']}:{trace.tb_lineno}" if trace else ""
    name = event if isinstance(event, str) and event in HANDLERS else "unknown"
    try:
        entry = f"{int(time.time())}\t{name}\t{type(error).__name__}\t{place}\n"
        append(f"{state}/logs/hook.log", entry)
    except OSError:
        pass
