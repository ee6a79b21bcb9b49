"""Tells each new session's owner of what keeps approved learnings from holding, while it lasts."""

import sys

from plasticity.runtime import action, wire
from plasticity.runtime import state as names
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.rules import MAIN
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.startup import dumps, exists, loads, read, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIX = "Run: plasticity doctor --fix"


def warn(session: LiveSession) -> None:
    state, folder = session.state, session.meta["learnings"]
    # The doctor's canary runs on a state folder that holds only a snapshot.
    if session.agent != MAIN or not session.moment.attended or not exists(f"{state}/runtime"):
        return
    found = []
    if _database_is_lost(state):
        found.append(f"{names.LOST} What you approved is still in force. Run: {names.AFTER_LOSS}")
    if session.on_spare:
        found.append(f"its snapshot is damaged, and a spare copy is in force. {_FIX}")
    if not exists(folder) and session.snapshot.get("rule:0"):
        found.append(f"{folder} is gone, so no learning or guard is in force. {_FIX}")
    elif deleted := _deleted(session.snapshot.get("guards", ()), folder):
        found.append(
            f"no longer in force, as the file was deleted: {', '.join(deleted[:5])}. "
            "Put it back, or if that was meant, run: plasticity review"
        )
    if missing := _missing_hooks(read(f"{state}/{names.REGISTERED}/{session.wire.NAME}")):
        found.append(f"{missing}, so some guards or learnings are not in force. {_FIX}")
    session.response.messages += [f"Plasticity: {text}" for text in found]


def without_snapshot(state: str, kind: str, command: str) -> None:
    """With no snapshot there is no session to answer through. Every host shows this reply."""
    if kind not in (wire.SESSION_START, action.PROMPTED, wire.LEARN):
        return
    for name in (names.SNAPSHOT, names.SPARE_SNAPSHOT):
        try:
            if Snapshot.open(f"{state}/{name}").get("meta"):
                return  # What failed was something else.
        except Exception:
            continue
    text = f"Plasticity: its snapshot is damaged, so no learning or guard is in force. {_FIX}"
    answer = {"decision": "block", "reason": text} if command.endswith(wire.LEARN) else {}
    sys.stdout.write(dumps({"systemMessage": text, **answer}))
    sys.stdout.flush()


def _deleted(guards: "list[str]", folder: str) -> "list[str]":
    files = set(system.listdir(folder)) if guards else ()
    return [name for name in guards if f"{name}.md" not in files]


def _database_is_lost(state: str) -> bool:
    path = f"{state}/{names.DATABASE}"
    is_empty = not exists(path) or not system.stat(path).st_size
    return is_empty or exists(f"{state}/{names.DATABASE_LOST}")


def _missing_hooks(record: str) -> str:
    """Names the events for which the host's settings no longer call us as the learnings need."""
    if not record:
        return ""
    path, needed = loads(record)
    try:
        hooks = loads(read(path).lstrip("\ufeff") or "{}").get("hooks") or {}
    except Exception:  # The host has just read it, so it only allows more, such as comments.
        return ""
    events = [event for event, tools in needed.items() if not _covers(hooks.get(event), tools)]
    return f"our {', '.join(events)} hook is missing or changed in {path}" if events else ""


def _covers(groups: "Any", tools: "list[str]") -> bool:
    ours = [group for group in groups or () if "plasticity/hook.sh" in str(group)]
    matched = {tool for group in ours for tool in (group.get("matcher") or "*").split("|")}
    return "*" in matched or matched.issuperset(tools)
