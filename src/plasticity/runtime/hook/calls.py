"""Acts on what the checks make of a tool call, of its result and of a stop."""

import time

from plasticity.runtime import context, ledger
from plasticity.runtime.action import AFTER, BEFORE, CHANGE, PROMPT, PROMPTED, STOP, TASK, TOUCHING
from plasticity.runtime.course import EVERY_RULE, TURN_OVER, Course, Notebook, may_write
from plasticity.runtime.evaluate import BROKEN, KEPT
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.ledger import AGENT, EVENT, FIRED, LEARNING, OUTCOME, TIME, TURN
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import dumps, exists, sha256
from plasticity.runtime.wire import AGENT_STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.action import Action
    from plasticity.runtime.course import Note
    from plasticity.runtime.evaluate import Verdicts
    from plasticity.runtime.rules import Compiled
    from plasticity.runtime.worktree import WorkTree

    Details = dict[str, tuple[str, str]]  # By a rule's id: the place, and what to do instead.

_DOMAINS_PER_CALL = 3
_NOTED = 400  # The characters that are kept of a stopped call.
_FIXES_PER_RESULT = 3
_FIXES_PER_TURN = 3  # A fix that has not helped by then will not.
_SEND_BACKS_PER_TURN = 2  # For each rule: after calls, and again at stops.
# In the ledger, each before a digest: a call that was paused, and one that was then let through.
_PAUSED_CALL, _LET_THROUGH = "call:", "let:"


class _LedgerNotebook(Notebook):
    """In the ledger a rule goes by its id, as its number changes with each snapshot."""

    def __init__(self, session: LiveSession) -> None:
        self._session = session
        self._read: list[Note] | None = None

    def add(self, notes: "list[Note]") -> None:
        names = self._session.snapshot.get("ids")
        self._session.record([(word, names.get(number, ""), 0) for _, number, word in notes])
        if self._read is not None:
            self._read += notes

    def all(self) -> "Sequence[Note]":
        if self._read is None:
            numbers = {name: n for n, name in self._session.snapshot.get("ids").items()}
            numbers[""] = EVERY_RULE
            self._read = [
                (row[AGENT], numbers[row[LEARNING]], row[OUTCOME])
                for row in self._session.ledger.rows()
                if row[LEARNING] in numbers and row[OUTCOME] not in (*FIRED, ledger.KEPT)
            ]
        return self._read


def begin_turn(session: LiveSession) -> None:
    """Note what the owner asks for. What they changed meanwhile is not the agent's doing."""
    if session.agent == MAIN:
        for action in session.moment.actions:
            _forget_tree(session)
            _course(session).prompt(action)


def guard(session: LiveSession) -> None:
    """Guards stop the call, and reminders arrive with its result."""
    course, actions = _course(session), session.moment.actions
    rules, details = _broken(session, [course.before(action, session.agent) for action in actions])
    if rules:
        _enforce(session, rules, details)
    if session.snapshot.get(f"call:{TOUCHING}") and session.served and not session.response.deny:
        _brief(session, [course.judge(TOUCHING, action, session.agent) for action in actions])
    command = next(filter(may_write, actions), None)
    if command and not session.response.deny:
        watching = session.snapshot.get("changes", ())
        if any(session.rules([number]) for number in watching):
            _compare(session, BEFORE, command)


def _brief(session: LiveSession, found: "list[Verdicts]") -> None:
    """Give the rules about what the call touches, once for as long as the agent remembers them."""
    if rules := _broken(session, found)[0]:
        given = session.given()
        session.deliver([rule for rule in rules if rule["id"] not in given])


def _enforce(session: LiveSession, rules: "list[Compiled]", details: "Details") -> None:
    response = session.response
    by_action: dict[str, list[Compiled]] = {"block": [], "pause": [], "ask": [], "remind": []}
    since = time.time() - 60 * session.setting("session", "repeat_minutes")
    call = _digest(session) if any(rule["action"] != "remind" for rule in rules) else ""
    passes = _passes(session, call, since) if call else ()
    # A block hides the pauses behind it, so the owner's pass has not named them.
    allowed = [r for r in rules if r["id"] in passes or (passes and r["action"] == "pause")]
    for rule in rules:
        by_action[rule["action"]] += [] if rule in allowed else [rule]
    if blocked := _stop(session, by_action["block"], ledger.BLOCKED):
        response.deny = context.stop(blocked, context.BLOCKED, details)
        _note_stop(session, blocked, details, call)
        return
    rows = [row for row in session.ledger.since_reset(session.agent) if _is_after(row, since)]
    last = {row[LEARNING]: row[OUTCOME] for row in rows if call and row[OUTCOME].endswith(call)}
    retried = [rule for rule in by_action["pause"] if last.get(rule["id"]) == _PAUSED_CALL + call]
    first = [rule for rule in by_action["pause"] if rule not in retried]
    if paused := _stop(session, first, ledger.PAUSED):
        session.record([(_PAUSED_CALL + call, rule["id"], 0) for rule in paused])
        if session.can_record:
            response.deny = context.stop(paused, context.PAUSED, details)
            _note_stop(session, paused, details, call)
            return
        # With no record of this attempt, no retry would ever get through.
        response.context.append(context.render(paused))
        response.messages.append(
            f"Plasticity: this call breaks {', '.join([rule['id'] for rule in paused])} and was "
            f"not paused, as {session.state} cannot be written to. Run: plasticity doctor"
        )
    if asked := _stop(session, by_action["ask"], ledger.ASKED):
        response.ask = context.stop(asked, context.ASKING, details)
        response.context.append(context.render(asked))  # The reason reaches only the owner.
    session.record([(ledger.PUSHED, rule["id"], 0) for rule in retried])
    session.record([(_LET_THROUGH + call, rule["id"], 0) for rule in retried + asked + allowed])
    if session.served:
        recent = {row[LEARNING] for row in _fired(session, rows, BEFORE)}
        session.deliver(_reminders(by_action["remind"], recent))


def _stop(session: LiveSession, rules: "list[Compiled]", outcome: str) -> "list[Compiled]":
    """Fire rules that stop the agent together, which counts as one stop."""
    fired = session.fire(rules, outcome)
    session.record([(ledger.SAME_STOP, rule["id"], 0) for rule in fired[1:]])
    return fired


def _is_after(row: "list[str]", since: float) -> bool:
    return row[TIME].isdecimal() and int(row[TIME]) > since


def _passes(session: LiveSession, call: str, since: float) -> "list[str]":
    """The rules that the owner has lifted for this call, until it has gone through once."""
    marks = (ledger.ALLOWED + call, _LET_THROUGH + call)
    rows = [row for row in session.ledger.rows() if row[OUTCOME] in marks and _is_after(row, since)]
    last = {row[LEARNING]: row[OUTCOME] for row in rows}
    return [name for name, outcome in last.items() if outcome == marks[0]]


def _note_stop(
    session: LiveSession, rules: "list[Compiled]", details: "Details", call: str
) -> None:
    """Keep what `/learn allow` needs, until the next stop or the session's end."""
    from plasticity.runtime.offers import RETRY, STOPPED, Offers
    from plasticity.runtime.stated import masked

    action, offers = session.moment.actions[0], Offers(session.state, session.id)
    places = {r["id"]: masked(details.get(r["id"], ("",))[0][:_NOTED]) for r in rules}
    stop = {"call": call, "places": places, "tool": action.tool, "path": action.path}
    try:
        offers.drop(RETRY)
        offers.put(STOPPED, {**stop, "command": masked(action.command[:_NOTED])})
    except OSError:  # The stop holds all the same.
        pass


def extend_task(session: LiveSession) -> None:
    """Add the learnings for a subagent's own task to the call that starts it."""
    task = next((action for action in session.moment.actions if action.kind == TASK), None)
    if not task or session.response.deny or session.response.ask:
        return
    if not session.serves(task.agent_type):
        return
    from plasticity.runtime.hook import prompt

    audience, rules, facts = session.audience_of(task.agent_type), [], []
    if "subagent-start" in session.wire.CANNOT:
        from plasticity.runtime.hook.start import always_on

        rules = always_on(session, audience)
    if session.matches_tasks:
        found = prompt.select(session, f"{task.title}\n{task.text}", audience)
        rules += [rule for _, rule in found.rules if rule not in rules]
        facts = [fact for _, fact in found.facts]
    # The subagent has no id yet, so the call stands for it.
    call = ledger.safe_name(session.moment.call or "task")
    parts = [context.render(session.fire(rules, agent=call))]
    if facts:
        parts.append(prompt.recall(session, facts, call))
    session.response.task = "\n\n".join(filter(None, parts))


def read_results(session: LiveSession) -> None:
    """Note what a call did. Give the fix for a known error, and send back a forbidden change."""
    course, results, late = _course(session), [], []
    watched = session.snapshot.get("changes")
    for action in session.moment.actions:
        changes = None
        if action.kind == PROMPT:  # The owner answered a question that a tool put to them.
            course.judge(PROMPTED, action)
            continue
        if watched and may_write(action):
            changes = _compare(session, AFTER, action)
        elif watched and action.kind == CHANGE and not action.failed:
            _tree(session).edited(action)
        results.append(found := course.after(action, changes, session.agent))
        late += found.late
    rules, details = _broken(session, results)
    if not rules:
        return
    changed = session.rules(sorted(set(late)))
    _send_back_changes(session, changed, details)
    if session.served:
        fired = _fired(session, session.ledger.since_reset(session.agent), AFTER)
        given = [row[LEARNING] for row in fired if row[TURN] == session.turn]
        due = [r for r in rules if r not in changed and given.count(r["id"]) < _FIXES_PER_TURN]
        session.deliver(due[:_FIXES_PER_RESULT], context.KNOWN_ERROR)


def _send_back_changes(session: LiveSession, rules: "list[Compiled]", details: "Details") -> None:
    """The command has run, so all that is left is to have the agent put it right."""
    if not rules:
        return
    rows, let = _this_turn(session), _LET_THROUGH + _digest(session)
    given = [row[LEARNING] for row in _fired(session, rows, AFTER)]
    allowed = {row[LEARNING] for row in rows if row[OUTCOME] == let}
    due = [
        rule
        for rule in rules
        if rule["id"] not in allowed and given.count(rule["id"]) < _SEND_BACKS_PER_TURN
    ]
    if session.served:
        session.deliver([r for r in due if r["action"] == "remind" and r["id"] not in given])
    if sent := _stop(session, [rule for rule in due if rule["action"] != "remind"], ledger.PAUSED):
        session.response.send_back = context.stop(sent, context.CHANGED, details)


def send_back(session: LiveSession) -> None:
    """Send back an agent that stops with a check broken. Otherwise its turn is over."""
    course, moment = _course(session), session.moment
    judged = session.snapshot.get(f"call:{STOP}")
    if judged and session.served:
        found = [course.judge(STOP, action, session.agent) for action in moment.actions]
        rules, details = _broken(session, found)
        if sent := _stop(session, _due_at_stop(session, rules, details), ledger.DELIVERED):
            session.record([(_missing(rule, details), rule["id"], 0) for rule in sent])
            course.sent_back([session.snapshot.get(f"id:{r['id']}") for r in sent], session.agent)
            # Without a count, only the host's word could end a loop.
            if session.can_record or not moment.sent_back:
                session.response.send_back = context.stop(sent, context.UNFINISHED, details)
                return
    if session.agent == MAIN and not moment.waiting:
        _forget_tree(session)
        if judged or session.snapshot.get("changes"):
            course.end_turn()


def _due_at_stop(
    session: LiveSession, rules: "list[Compiled]", details: "Details"
) -> "list[Compiled]":
    """A check sends back again only if something else is missing now; a trigger, once a turn."""
    if not rules:
        return []
    moment, due = session.moment, []
    said = [(row[LEARNING], row[OUTCOME]) for row in _this_turn(session)]
    earlier = _fired(session, session.ledger.since_reset(session.agent), STOP, AGENT_STOP)
    again = moment.sent_back or (moment.turn and any(row[TURN] == session.turn for row in earlier))
    for rule in rules:
        if "finish" in rule["when"] and rule["id"] not in details:
            if (run := rule["when"]["finish"]["run"]) not in rule["text"]:
                rule["text"] += f" (Run `{run}`.)"
            due += [] if again else [rule]
        # A subagent's part may be only half of the work, so the main thread answers for the whole.
        elif (session.agent == MAIN or rule["only"].get("agent")) and not moment.waiting:
            sent = [
                word
                for name, word in said
                if name == rule["id"] and word.startswith(ledger.MISSING)
            ]
            if len(sent) < _SEND_BACKS_PER_TURN and _missing(rule, details) not in sent:
                due.append(rule)
    return due


def show_draft(session: LiveSession) -> None:
    """Load the handlers of `/learn keep` only if they may have something to do."""
    if exists(f"{session.state}/offers"):
        from plasticity.runtime.hook import learn

        learn.show_draft(session)


def end_session(session: LiveSession) -> None:
    _forget_tree(session)


def _course(session: LiveSession) -> Course:
    return Course(session.snapshot, session.facts, _LedgerNotebook(session))


def _broken(session: LiveSession, found: "list[Verdicts]") -> "tuple[list[Compiled], Details]":
    """The rules in force that are broken, best first. The owner is told of checks that failed."""
    numbers: set[int] = set()
    details: Details = {}
    for verdicts in found:
        numbers.update(verdicts.get(BROKEN, ()))
        for number, detail in verdicts.details.items():
            details.setdefault(session.snapshot.get(f"rule:{number}")["id"], detail)
        if kept := verdicts.get(KEPT):
            session.record(
                [(ledger.KEPT, session.snapshot.get(f"rule:{n}")["id"], 0) for n in kept]
            )
        if verdicts.faults:
            session.tell_faults(verdicts.faults)
    return session.rules(sorted(numbers)), details


def _tree(session: LiveSession) -> "WorkTree":
    from plasticity.runtime.worktree import WorkTree

    return WorkTree(session.state, session.id, session.moment.call)


def _forget_tree(session: LiveSession) -> None:
    if exists(f"{session.state}/{ledger.TREES}/{ledger.safe_name(session.id)}"):
        _tree(session).forget()


def _compare(session: LiveSession, moment: str, command: "Action") -> "list[Action] | None":
    """Without a comparison, the checks still see the files that the line itself names."""
    tree = _tree(session)
    try:
        if moment == AFTER:
            return tree.after(command)
        tree.before(command)
    except TimeoutError:
        session.response.messages.append(
            "Plasticity: `git status` is too slow here, so changes made by scripts are not "
            "checked in this turn."
        )
    except OSError:  # The disk is full, or a prompt has just ended the turn.
        pass
    return None


def _digest(session: LiveSession) -> str:
    """Tells one call from another. What the agent says about a command is no part of it."""
    return sha256(dumps([[a.tool, a.command or a.input] for a in session.moment.actions]))[:16]


def _missing(rule: "Compiled", details: "Details") -> str:
    return ledger.MISSING + sha256(details.get(rule["id"], ("", ""))[1])[:8]


def _this_turn(session: LiveSession) -> "list[list[str]]":
    """This agent's rows since the main thread last stopped for good."""
    rows: list[list[str]] = []
    for row in session.ledger.rows():
        if row[OUTCOME] == TURN_OVER:
            rows = []
        elif row[AGENT] == session.agent:
            rows.append(row)
    return rows


def _fired(session: LiveSession, rows: "list[list[str]]", *moments: str) -> "list[list[str]]":
    kinds = session.wire.MOMENTS
    return [row for row in rows if row[OUTCOME] in FIRED and kinds.get(row[EVENT]) in moments]


def _reminders(rules: "list[Compiled]", recent: "set[str]") -> "list[Compiled]":
    """`rules` come best first, so the first of each domain wins it."""
    winners: dict[str, Compiled] = {}
    for rule in rules:
        if not rule["passive"]:
            winners.setdefault(rule["domain"] or f"\0{rule['id']}", rule)
    fresh = [rule for rule in winners.values() if rule["id"] not in recent]
    passive = [rule for rule in rules if rule["passive"] and rule["id"] not in recent]
    return fresh[:_DOMAINS_PER_CALL] + passive
