"""Starts background work: the archive at a session's end, and what is overdue at its start."""

import time

from plasticity.runtime.hook.session import Session
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import append, read, system


def handle(session: Session) -> None:
    due = read(f"{session.state}/due")  # There is none after `init --no-schedule`.
    if not due or session.agent != MAIN:
        return
    if session.event == "SessionEnd":
        _queue(session)
        _start(session, "--ended")
    elif time.time() >= int(due):
        _start(session)


def _queue(session: Session) -> None:
    """Claude Code kills this hook after 1.5 s, so it copies nothing itself."""
    folder = f"{session.state}/ended"
    try:
        system.mkdir(folder, 0o700)
    except FileExistsError:
        pass
    append(f"{folder}/{safe_name(session.id)}", "")


def _start(session: Session, *options: str) -> None:
    from plasticity.runtime import detach
    from plasticity.runtime.hook import handover

    detach.start(handover.command("upkeep", *options), handover.environment(session))
