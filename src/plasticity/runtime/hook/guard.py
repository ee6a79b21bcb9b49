"""Before a tool call: guards, which stop it, and reminders, which arrive with its result."""

from plasticity.runtime import context, ledger
from plasticity.runtime.calls import ToolCall
from plasticity.runtime.hook.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

DOMAINS_PER_CALL = 3


def handle(session: Session) -> None:
    tool, arguments = session.payload.get("tool_name") or "", session.payload.get("tool_input")
    rules = session.rules(ToolCall(session.snapshot, tool, arguments, session.folder).triggers())
    if not rules:
        return
    by_action: dict[str, list[Compiled]] = {"block": [], "pause": [], "ask": [], "remind": []}
    for rule in rules:
        by_action[rule["action"]].append(rule)
    if blocked := session.fire(by_action["block"], ledger.BLOCKED):
        _decide(session, "deny", context.render(blocked, context.BLOCKED))
        return
    recent = _recent(session)
    first = [rule for rule in by_action["pause"] if rule["id"] not in recent]
    if paused := session.fire(first, ledger.PAUSED):
        if session.can_record:
            _decide(session, "deny", context.render(paused, context.PAUSED))
            return
        # With no record of this attempt, no retry would ever get through.
        session.context.append(context.render(paused))
    if asked := session.fire(by_action["ask"], ledger.ASKED):
        _decide(session, "ask", context.render(asked, context.ASKING))
        session.context.append(context.render(asked))  # The reason reaches only the owner.
    if session.served:
        session.deliver(_reminders(by_action["remind"], recent))


def _decide(session: Session, decision: str, reason: str) -> None:
    session.specific |= {"permissionDecision": decision, "permissionDecisionReason": reason}


def _recent(session: Session) -> "set[str]":
    """The learnings that a call of this agent's has set off, and that it should still recall."""
    import time

    since = time.time() - 60 * session.setting("session", "repeat_minutes")
    return {
        row[ledger.LEARNING]
        for row in session.ledger.since_reset(session.agent)
        if row[ledger.EVENT] == session.event
        and row[ledger.OUTCOME] in ledger.FIRED
        and row[ledger.TIME].isdecimal()
        and int(row[ledger.TIME]) > since
    }


def _reminders(rules: "list[Compiled]", recent: "set[str]") -> "list[Compiled]":
    """`rules` come best first, so the first of each domain wins it."""
    winners: dict[str, Compiled] = {}
    for rule in rules:
        if not rule["passive"]:
            winners.setdefault(rule["domain"] or f"\0{rule['id']}", rule)
    fresh = [rule for rule in winners.values() if rule["id"] not in recent]
    passive = [rule for rule in rules if rule["passive"] and rule["id"] not in recent]
    return fresh[:DOMAINS_PER_CALL] + passive
