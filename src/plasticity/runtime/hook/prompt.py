"""Situational learnings and lessons for the owner's prompt."""

from plasticity.runtime import prompts
from plasticity.runtime.action import PROMPTED
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.ledger import LEARNING, OUTCOME, PASSED_ON
from plasticity.runtime.startup import exists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.lessons import Fact
    from plasticity.runtime.rules import Audience, Compiled

_PASSED_ON_LIMIT = 12
_RULE_HINTS = ("ever ", "always ", "from now on")


def begin_turn(session: LiveSession) -> None:
    """Load the checks' side only if one of them follows the turns."""
    if session.snapshot.get("changes") or session.snapshot.get(f"call:{PROMPTED}"):
        from plasticity.runtime.hook import calls

        calls.begin_turn(session)


def match(session: LiveSession) -> None:
    if not (prompt := _typed(session)):
        return
    selection = select(session, prompt, session.audience)
    give(session, selection.rules, selection.facts)
    if not session.matches_tasks:
        # Ids only, so no parent text can leak. The empty one forgets the previous prompt's.
        hits = prompts.match(session.snapshot, prompt, bool, _PASSED_ON_LIMIT, selection.query)
        session.record([(PASSED_ON, name, 0) for name in ["", *[r["id"] for _, r in hits]]])


def by_meaning(session: LiveSession) -> None:
    """The async hook of the `semantic` extra: what the prompt means but does not say."""
    from plasticity.runtime import meaning

    if semantic_mode(session) == "async" and (prompt := _typed(session)):
        selection = select(session, prompt, session.audience)
        rules, facts = len(selection.rules), len(selection.facts)  # The other hook gives these.
        meaning.extend(selection)
        give(session, selection.rules[rules:], selection.facts[facts:])


def offer(session: LiveSession) -> None:
    """Load the handlers of `/learn keep` only if they may have something to do."""
    prompt = _typed(session)
    edges = f"{prompt[:1500]} {prompt[-1500:]}".lower()
    hinted = any(hint in edges for hint in _RULE_HINTS) and not prompt.startswith(("<", "/"))
    if hinted or exists(f"{session.state}/offers"):
        from plasticity.runtime.hook import learn

        learn.deliver_kept(session)
        if hinted:
            learn.offer(session, prompt)


def _typed(session: LiveSession) -> str:
    return "".join([action.text for action in session.moment.actions])


def select(session: LiveSession, prompt: str, audience: "Audience") -> prompts.Selection:
    """By words, and by meaning too if the owner has chosen to wait for that."""
    selection = prompts.Selection(
        session.state,
        session.snapshot,
        prompt,
        lambda rule: session.in_force(rule, audience),
        audience,
        session.meta["settings"]["lessons"],
    )
    if semantic_mode(session) == "wait":
        try:
            from plasticity.runtime import meaning

            meaning.extend(selection)
        except Exception:  # What words found must still arrive.
            session.response.messages.append(
                "Plasticity could not match by meaning: plasticity semantic"
            )
    return selection


def semantic_mode(session: LiveSession) -> str:
    chosen: str = session.setting("match", "semantic").lower()
    return chosen if exists(f"{session.state}/{prompts.VECTORS_FILE}") else "off"


def give(
    session: LiveSession,
    rules: "Sequence[tuple[float, Compiled]]",
    facts: "Sequence[tuple[float, Fact]]",
) -> None:
    """Deliver those that this agent does not have yet."""
    if rules:
        given = session.given()
        session.deliver([rule for _, rule in rules if rule["id"] not in given])
    if facts:
        from plasticity.runtime.lessons import ID, RECALLED

        rows = session.ledger.since_reset(session.agent)
        given = {row[LEARNING] for row in rows if row[OUTCOME] == RECALLED}
        if text := recall(session, [fact for _, fact in facts if fact[ID] not in given]):
            session.response.context.append(text)


def recall(session: LiveSession, facts: "Sequence[Fact]", agent: str = "") -> str:
    """Note `facts` in the ledger, and return them in their fence."""
    from plasticity.runtime.lessons import ID, RECALLED, TEXT, render

    session.record([(RECALLED, fact[ID], len(fact[TEXT])) for fact in facts], agent)
    return render(facts)
