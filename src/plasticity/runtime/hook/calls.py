"""Acts on what the checks make of a tool call, of its result and of a stop."""

import time

from plasticity.runtime import context, ledger
from plasticity.runtime.action import AFTER, BEFORE, STOP, TASK
from plasticity.runtime.evaluate import BROKEN, VERDICTS, evaluate
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.ledger import AGENT, EVENT, FIRED, LEARNING, OUTCOME, TIME, TURN
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import exists
from plasticity.runtime.wire import AGENT_STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.evaluate import Notes
    from plasticity.runtime.rules import Compiled

_DOMAINS_PER_CALL = 3
_FIXES_PER_RESULT = 3
_FIXES_PER_TURN = 3  # A fix that has not helped by then will not.


def guard(session: LiveSession) -> None:
    """Guards stop the call, and reminders arrive with its result."""
    if not (rules := _broken(session, BEFORE)):
        return
    response = session.response
    by_action: dict[str, list[Compiled]] = {"block": [], "pause": [], "ask": [], "remind": []}
    for rule in rules:
        by_action[rule["action"]].append(rule)
    if blocked := session.fire(by_action["block"], ledger.BLOCKED):
        response.deny = context.render(blocked, context.BLOCKED)
        return
    since = time.time() - 60 * session.setting("session", "repeat_minutes")
    recent = {
        row[LEARNING]
        for row in _fired(session, BEFORE)
        if row[TIME].isdecimal() and int(row[TIME]) > since
    }
    first = [rule for rule in by_action["pause"] if rule["id"] not in recent]
    if paused := session.fire(first, ledger.PAUSED):
        if session.can_record:
            response.deny = context.render(paused, context.PAUSED)
            return
        # With no record of this attempt, no retry would ever get through.
        response.context.append(context.render(paused))
    if asked := session.fire(by_action["ask"], ledger.ASKED):
        response.ask = context.render(asked, context.ASKING)
        response.context.append(context.render(asked))  # The reason reaches only the owner.
    if session.served:
        session.deliver(_reminders(by_action["remind"], recent))


def extend_task(session: LiveSession) -> None:
    """Add the learnings for a subagent's own task to the call that starts it."""
    task = next((action for action in session.moment.actions if action.kind == TASK), None)
    if not task or session.response.deny or session.response.ask:
        return
    if not session.setting("deliver", "match_tasks") or not session.serves(task.agent_type):
        return
    from plasticity.runtime.hook import prompt

    found = prompt.select(
        session, f"{task.title}\n{task.text}", session.audience_of(task.agent_type)
    )
    # The subagent has no id yet, so the call stands for it.
    call = ledger.safe_name(session.moment.call or "task")
    parts = [context.render(session.fire([rule for _, rule in found.rules], agent=call))]
    if found.facts:
        parts.append(prompt.recall(session, [fact for _, fact in found.facts], call))
    session.response.task = "\n\n".join(filter(None, parts))


def read_results(session: LiveSession) -> None:
    """Give the approved fix for an error that is in a result."""
    if (rules := _broken(session, AFTER)) and session.served:
        given = [row[LEARNING] for row in _fired(session, AFTER) if row[TURN] == session.turn]
        due = [rule for rule in rules if given.count(rule["id"]) < _FIXES_PER_TURN]
        session.deliver(due[:_FIXES_PER_RESULT], context.KNOWN_ERROR)


def send_back(session: LiveSession) -> None:
    """Once a turn, send back an agent that stops with a check broken."""
    if not session.snapshot.get(f"call:{STOP}"):
        return
    if not session.served or session.moment.sent_back:
        return
    noted: dict[str, list[tuple[str, bool]]] = {}
    for row in session.ledger.rows():
        own, moment = row[AGENT] == session.agent, session.wire.MOMENTS.get(row[EVENT])
        if row[OUTCOME] in FIRED:
            if own and moment in (STOP, AGENT_STOP):
                if session.moment.turn and row[TURN] == session.turn:
                    return
                noted.pop(row[LEARNING], None)  # Said once; only a new note brings it up again.
        elif moment in (BEFORE, AFTER):  # The main thread answers for its subagents too.
            noted.setdefault(row[LEARNING], []).append((row[OUTCOME], own or session.agent == MAIN))
    notes = {session.snapshot.get(f"id:{name}"): found for name, found in noted.items()}
    rules = _broken(session, STOP, notes)
    for rule in rules:
        if (finish := rule["when"].get("finish")) and finish["run"] not in rule["text"]:
            rule["text"] += f" (Run `{finish['run']}`.)"
    session.response.send_back = session.render(rules, context.UNFINISHED)


def show_draft(session: LiveSession) -> None:
    """Load the handlers of `/learn keep` only if they may have something to do."""
    if exists(f"{session.state}/offers"):
        from plasticity.runtime.hook import learn

        learn.show_draft(session)


def _broken(session: LiveSession, moment: str, notes: "Notes | None" = None) -> "list[Compiled]":
    """The rules in force that the moment's actions break, best first. New notes are kept."""
    broken: set[int] = set()
    for action in session.moment.actions:
        found = evaluate(session.snapshot, moment, action, notes, session.facts)
        broken.update(found.get(BROKEN, ()))
        session.record(
            [
                (note, session.snapshot.get(f"rule:{number}")["id"], 0)
                for note in found
                if note not in VERDICTS
                for number in found[note]
            ]
        )
    return session.rules(sorted(broken))


def _fired(session: LiveSession, moment: str) -> "list[list[str]]":
    """What fired for this agent at such moments, since its last compaction."""
    rows, moments = session.ledger.since_reset(session.agent), session.wire.MOMENTS
    return [row for row in rows if row[OUTCOME] in FIRED and moments.get(row[EVENT]) == moment]


def _reminders(rules: "list[Compiled]", recent: "set[str]") -> "list[Compiled]":
    """`rules` come best first, so the first of each domain wins it."""
    winners: dict[str, Compiled] = {}
    for rule in rules:
        if not rule["passive"]:
            winners.setdefault(rule["domain"] or f"\0{rule['id']}", rule)
    fresh = [rule for rule in winners.values() if rule["id"] not in recent]
    passive = [rule for rule in rules if rule["passive"] and rule["id"] not in recent]
    return fresh[:_DOMAINS_PER_CALL] + passive
