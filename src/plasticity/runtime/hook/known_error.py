"""After a tool call: the approved fix for an error that is in its result."""

from plasticity.runtime import context, ledger
from plasticity.runtime.calls import EDIT_TOOLS, ToolCall
from plasticity.runtime.hook.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PER_RESULT = 3
_PER_TURN = 3  # A fix that has not helped by then will not.


def handle(session: Session) -> None:
    if not session.served or session.payload.get("is_interrupt"):
        return
    numbers: set[int] = set()
    for made, output, failed in _results(session):
        tool, arguments = made.get("tool_name") or "", made.get("tool_input")
        call = ToolCall(session.snapshot, tool, arguments, session.folder)
        numbers.update(call.errors(output, failed))
    if rules := session.rules(sorted(numbers)):
        given = [
            row[ledger.LEARNING]
            for row in session.ledger.since_reset(session.agent)
            if row[ledger.TURN] == session.turn
            and row[ledger.EVENT].startswith("PostTool")
            and row[ledger.OUTCOME] in ledger.FIRED
        ]
        due = [rule for rule in rules if given.count(rule["id"]) < _PER_TURN]
        session.deliver(due[:_PER_RESULT], context.KNOWN_ERROR)


def _results(session: Session) -> "list[tuple[dict[str, Any], str, bool]]":
    """Each call, with its output and whether the client says that it failed."""
    payload = session.payload
    if session.event == "PostToolUseFailure":
        return [(payload, str(payload.get("error") or ""), True)]
    if session.event == "PostToolBatch":  # The only event for an edit that the client refused.
        return [
            (call, output, True)
            for call in payload.get("tool_calls") or ()
            if call.get("tool_name") in EDIT_TOOLS
            and (output := str(call.get("tool_response"))).startswith("<tool_use_error>")
        ]
    response = payload.get("tool_response") or ""
    if isinstance(response, dict):
        response = f"{response.get('stdout') or ''}\n{response.get('stderr') or ''}"
    return [(payload, str(response), False)]
