"""The always-on block: at session start, after compaction and in each subagent."""

from plasticity.runtime.hook.session import Session
from plasticity.runtime.ledger import LEARNING, OUTCOME, PASSED_ON, RESET
from plasticity.runtime.rules import GLOBAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled


def handle(session: Session) -> None:
    if session.payload.get("source") == "compact":
        session.record([(RESET, "", 0)])
    if not session.served:
        return
    found = session.snapshot.get(f"always:{GLOBAL}", [])
    if session.snapshot.get("always-scopes") and session.audience.project != GLOBAL:
        found = sorted(found + session.snapshot.get(f"always:{session.audience.project}", []))
    session.deliver([rule for _, rule in found if session.in_force(rule)])
    if session.event == "SubagentStart" and not session.setting("deliver", "match_tasks"):
        session.deliver(_from_parent_prompt(session))


def _from_parent_prompt(session: Session) -> "list[Compiled]":
    """SubagentStart has no task text, so use what the parent's latest prompt matched."""
    from plasticity.runtime.prompts import PER_PROMPT

    names: list[str] = []
    for row in session.ledger.rows():
        if row[OUTCOME] == PASSED_ON:
            names = [*names, row[LEARNING]] if row[LEARNING] else []
    return session.named(names)[:PER_PROMPT]
