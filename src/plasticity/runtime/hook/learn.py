"""Answers a typed `/learn`, and offers `/learn keep` for a rule that is stated or drafted."""

import sys

from plasticity.runtime import context
from plasticity.runtime.hook import LiveSession
from plasticity.runtime.ledger import OFFERED, OUTCOME
from plasticity.runtime.offers import DRAFT, KEPT, OFFER, RETRY, SHOWN, STOPPED, Offers
from plasticity.runtime.startup import dumps
from plasticity.runtime.wire import LEARN

_SECONDS = 110  # Less than the hook's own timeout, after which the owner would see nothing.
_OFFERS_PER_SESSION = 2


def answer(session: LiveSession) -> None:
    """The command line answers, so that no model is called."""
    moment = session.moment
    if not moment.actions:  # Someone else's command.
        return
    if moment.command != LEARN:
        from plasticity.runtime.hook import reports

        session.response.answer = reports.answer(session, _SECONDS)
        return
    import subprocess

    request = {
        "words": moment.actions[0].text,
        "session": session.id,
        "folder": moment.folder,
        "attended": moment.by_owner,
        "host": session.wire.NAME,
    }
    try:
        # Not a command of `plasticity`, which would be a way for the agent to approve.
        done = subprocess.run(
            [sys.executable, "-I", "-m", "plasticity.cli.learn"],
            input=dumps(request).encode(),
            env=session.environment(),
            capture_output=True,
            timeout=_SECONDS,
        )
        text = done.stdout.decode("utf-8", "replace").strip()
    except (OSError, subprocess.TimeoutExpired):
        text = ""
    failed = "Plasticity could not finish this. In a terminal, run: plasticity doctor"
    session.response.answer = text or failed


def offer(session: LiveSession, prompt: str) -> None:
    if not session.moment.attended or not session.setting("session", "offer_keep"):
        return
    from plasticity.runtime.stated import says, stated_rule

    rule = stated_rule(prompt)
    if rule and [r[OUTCOME] for r in session.ledger.rows()].count(OFFERED) < _OFFERS_PER_SESSION:
        number = 0
        while kept := session.snapshot.get(f"rule:{number}"):
            if says(kept["text"], rule) and session.in_force(kept):
                return
            number += 1
        offers = Offers(session.state, session.id)
        offers.drop(DRAFT)
        offers.put(OFFER, {"text": rule})
        session.record([(OFFERED, "", 0)])
        session.response.messages.append(f'Plasticity: to keep "{rule}" for good, type /learn keep')


def show_draft(session: LiveSession) -> None:
    """The agent's own account of its draft could be wrong, so the owner gets it from here."""
    offers = Offers(session.state, session.id)
    if draft := offers.get(DRAFT):
        offers.put(OFFER, draft)
        offers.drop(DRAFT)
        session.response.messages.append(
            f'Plasticity: {session.wire.AGENT_NAME} drafted "{draft["text"]}" {draft["trigger"]} '
            "To keep it, type /learn keep"
        )


def deliver_kept(session: LiveSession) -> None:
    """The session has had its always-on block, so what was just kept is sent on its own."""
    offers = Offers(session.state, session.id)
    if offers.get(RETRY):
        offers.drop(RETRY)
        session.response.context.append(context.ALLOWED)
    if kept := offers.get(KEPT):
        offers.drop(KEPT)
        given = session.given()
        session.deliver([rule for rule in session.named(kept["ids"]) if rule["id"] not in given])


def forget_offers(session: LiveSession) -> None:
    Offers(session.state, session.id).drop(OFFER, DRAFT, KEPT, SHOWN, STOPPED, RETRY)
