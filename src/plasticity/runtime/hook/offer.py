"""Offers `/learn keep` for a rule that the owner states or the agent drafts."""

from plasticity.runtime.hook.session import Session
from plasticity.runtime.startup import exists

_PER_SESSION = 2
_HINTS = ("ever ", "always ", "from now on")


def handle(session: Session) -> None:
    if exists(f"{session.state}/offers"):
        _follow_up(session)
    prompt = session.payload.get("prompt") or ""
    edges = f"{prompt[:1500]} {prompt[-1500:]}".lower()
    if any(hint in edges for hint in _HINTS) and not prompt.startswith(("<", "/")):
        _offer(session, prompt)


def _follow_up(session: Session) -> None:
    from plasticity.runtime.offers import DRAFT, KEPT, OFFER, SHOWN, Offers

    offers = Offers(session.state, session.id)
    if session.event == "SessionEnd":
        offers.drop(OFFER, DRAFT, KEPT, SHOWN)
    elif session.event == "Stop":
        # The agent's own account of its draft could be wrong, so the owner gets it from here.
        if draft := offers.get(DRAFT):
            offers.put(OFFER, draft)
            offers.drop(DRAFT)
            session.messages.append(
                f'Plasticity: Claude drafted "{draft["text"]}" {draft["trigger"]} '
                "To keep it, type /learn keep"
            )
    elif kept := offers.get(KEPT):
        # The session has had its always-on block, so what was just kept is sent on its own.
        offers.drop(KEPT)
        given = session.given()
        session.deliver([rule for rule in session.named(kept["ids"]) if rule["id"] not in given])


def _offer(session: Session, prompt: str) -> None:
    if not session.attended or not session.setting("session", "offer_keep"):
        return
    from plasticity.runtime.ledger import OFFERED, OUTCOME
    from plasticity.runtime.offers import DRAFT, OFFER, Offers
    from plasticity.runtime.stated import stated_rule

    rule = stated_rule(prompt)
    if rule and [row[OUTCOME] for row in session.ledger.rows()].count(OFFERED) < _PER_SESSION:
        offers = Offers(session.state, session.id)
        offers.drop(DRAFT)
        offers.put(OFFER, {"text": rule})
        session.record([(OFFERED, "", 0)])
        session.messages.append(f'Plasticity: to keep "{rule}" for good, type /learn keep')
