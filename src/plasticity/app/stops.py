"""What has just fired in a session, and letting a wrongly stopped call through."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from plasticity.app.owner import Channel
from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Proposal
from plasticity.learn import narrowing
from plasticity.learn.narrowing import StoppedCall
from plasticity.runtime import ledger
from plasticity.runtime.ledger import LEARNING, OUTCOME, TURN, Ledger
from plasticity.runtime.offers import RETRY, STOPPED, Offers
from plasticity.runtime.rules import MAIN
from plasticity.safety.redact import redact
from plasticity.store import Store

_FIRINGS_SHOWN = 5


def just_fired(store: Store, session: str) -> list[tuple[Approved, str]]:
    """Each learning of the last turn in which any fired, with its outcome. Stops come first."""
    fired = [
        (row[TURN], row[LEARNING], ledger.MISSING if sent_back else row[OUTCOME])
        for row in Ledger(str(store.paths.state), session).rows()
        if (sent_back := row[OUTCOME].startswith(ledger.MISSING)) or ledger.has_fired(row)
    ]
    outcomes: dict[str, str] = {}
    for turn, name, outcome in reversed(fired):
        if turn == fired[-1][0] and outcomes.get(name, ledger.DELIVERED) == ledger.DELIVERED:
            outcomes[name] = outcome
    names = sorted(outcomes, key=lambda name: outcomes[name] == ledger.DELIVERED)
    found = filter(None, map(store.learnings.find, names[:_FIRINGS_SHOWN]))
    return [(approved, outcomes[approved.learning.id]) for approved in found]


def last_stop(store: Store, session: str) -> StoppedCall | None:
    if not (noted := Offers(str(store.paths.state), session).get(STOPPED)):
        return None
    stop = msgspec.convert(noted, StoppedCall)
    places = {name: redact(at) for name, at in stop.places.items() if store.learnings.find(name)}
    return replace(stop, places=places, command=redact(stop.command)) if places else None


def allow(
    store: Store, session: str, names: Sequence[str], channel: Channel
) -> tuple[StoppedCall, list[Proposal]]:
    """Let the last stopped call through once, and propose that what stopped it be narrowed."""
    channel.require_owner()
    if not (stop := last_stop(store, session)):
        raise PlasticityError("Nothing was changed: no stopped call is waiting in this session.")
    if not set(names) <= stop.places.keys():
        raise PlasticityError(
            f"Nothing was changed: the last call was stopped by {', '.join(stop.places)}."
        )
    state = str(store.paths.state)
    passes = [(ledger.ALLOWED + stop.call, name, 0) for name in stop.places]
    passes += [(ledger.SAME_PASS, name, 0) for name in list(stop.places)[1:]]
    Ledger(state, session).write("learn", MAIN, "-", passes)
    offers = Offers(state, session)
    offers.drop(STOPPED)
    offers.put(RETRY, {})
    with store.lock():
        return stop, narrowing.propose(store, stop)
