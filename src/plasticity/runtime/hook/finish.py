"""Finish checks: notes edits and runs as they happen, and sends back an agent that skipped one."""

from plasticity.runtime import context
from plasticity.runtime.hook.session import Session
from plasticity.runtime.ledger import AGENT, EDITED, EVENT, FIRED, LEARNING, OUTCOME, RAN, TURN
from plasticity.runtime.rules import MAIN

_STOPS = ("Stop", "SubagentStop")


def handle(session: Session) -> None:
    if not session.snapshot.get("call:run"):
        return
    if session.event not in _STOPS:
        _note(session)
        return
    compacting = session.event == "SubagentStop" and not session.payload.get("agent_type")
    if session.served and not compacting and not session.payload.get("stop_hook_active"):
        _send_back(session)


def _note(session: Session) -> None:
    from plasticity.runtime.calls import ToolCall

    tool, arguments = session.payload.get("tool_name") or "", session.payload.get("tool_input")
    call = ToolCall(session.snapshot, tool, arguments, session.folder)
    # A check that fails has still been run, but an edit that fails has changed nothing.
    edits = call.edits() if session.event == "PostToolUse" else []
    session.record(
        [
            (outcome, session.snapshot.get(f"rule:{number}")["id"], 0)
            for outcome, numbers in ((EDITED, edits), (RAN, call.checks()))
            for number in set(numbers)
        ]
    )


def _send_back(session: Session) -> None:
    """The main thread answers for its subagents' edits too."""
    owed: dict[str, bool] = {}
    for row in session.ledger.rows():
        own = row[AGENT] == session.agent
        if row[OUTCOME] == EDITED and (own or session.agent == MAIN):
            owed[row[LEARNING]] = True
        elif row[OUTCOME] == RAN:
            owed[row[LEARNING]] = False
        elif own and row[EVENT] in _STOPS and row[OUTCOME] in FIRED:
            if row[TURN] == session.turn and "prompt_id" in session.payload:
                return
            owed[row[LEARNING]] = False  # Said once; only a new edit brings it up again.
    rules = session.named([name for name, due in owed.items() if due])
    rules = [rule for rule in rules if "finish" in rule["when"]]
    for rule in rules:
        if (run := rule["when"]["finish"]["run"]) not in rule["text"]:
            rule["text"] += f" (Run `{run}`.)"
    session.deliver(rules, context.UNFINISHED)
