"""Situational learnings and lessons for the owner's prompt."""

from plasticity.runtime import prompts
from plasticity.runtime.hook.session import Session
from plasticity.runtime.ledger import LEARNING, OUTCOME, PASSED_ON
from plasticity.runtime.startup import exists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.lessons import Fact
    from plasticity.runtime.rules import Audience, Compiled

_PASSED_ON_LIMIT = 12


def handle(session: Session) -> None:
    if not (prompt := typed(session)):
        return
    selection = select(session, prompt, session.audience)
    give(session, selection.rules, selection.facts)
    if not session.setting("deliver", "match_tasks"):
        # Ids only, so no parent text can leak. The empty one forgets the previous prompt's.
        hits = prompts.match(session.snapshot, prompt, lambda _: True, _PASSED_ON_LIMIT)
        session.record([(PASSED_ON, name, 0) for name in ["", *[r["id"] for _, r in hits]]])


def typed(session: Session) -> str:
    prompt: str = session.payload.get("prompt") or ""
    return "" if prompt.startswith("<task-notification>") else prompt


def select(session: Session, prompt: str, audience: "Audience") -> prompts.Selection:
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
            session.messages.append("Plasticity could not match by meaning: plasticity semantic")
    return selection


def semantic_mode(session: Session) -> str:
    chosen: str = session.setting("match", "semantic").lower()
    return chosen if exists(f"{session.state}/{prompts.VECTORS_FILE}") else "off"


def give(
    session: Session,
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
            session.context.append(text)


def recall(session: Session, facts: "Sequence[Fact]", agent: str = "") -> str:
    """Note `facts` in the ledger, and return them in their fence."""
    from plasticity.runtime.lessons import ID, RECALLED, TEXT, render

    session.record([(RECALLED, fact[ID], len(fact[TEXT])) for fact in facts], agent)
    return render(facts)
