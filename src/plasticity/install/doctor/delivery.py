"""Looks in recent transcripts for proof that learnings reached the model."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from plasticity.domain.describe import count
from plasticity.domain.events import UNKNOWN_AGENT, Injection, Reply
from plasticity.domain.health import FIX, Diagnosis
from plasticity.domain.learning import Only
from plasticity.domain.settings import DeliverSettings
from plasticity.hosts import transcripts
from plasticity.hosts.host import Transcript
from plasticity.runtime import context, ledger
from plasticity.runtime.rules import GLOBAL, MAIN
from plasticity.store import DAY, INSTALLED_AT, Store

_DAYS = 7
_LOOKED_AT = 40
_JUDGED = 5


def reached(store: Store, subagents: bool) -> Diagnosis:
    if subagents and not store.config[DeliverSettings].agent_types:
        return Diagnosis("skip", "Delivery to subagents is off.")
    noun = "subagent" if subagents else "session"
    outcomes = list(islice(_outcomes(store, subagents), _JUDGED))
    shown = [delivered for delivered, _ in outcomes]
    if not shown:
        return Diagnosis("skip", f"No {noun} of the last {_DAYS} days was due a learning.")
    message = f"Learnings reached {sum(shown)} of the last {count(len(shown), noun)} due one."
    if all(shown):
        return Diagnosis("pass", message)
    causes = "Project or managed settings, --bare and SDK programs can all turn hooks off."
    broken = not any(shown) and any(attended for _, attended in outcomes)
    return Diagnosis("fail" if broken else "warn", f"{message} {causes}", FIX)


def _outcomes(store: Store, subagents: bool) -> Iterator[tuple[bool, bool]]:
    """For each transcript that should show a delivery, newest first: does it; was it attended."""
    oldest = (store.now() - _DAYS * DAY) * 10**9
    recent = [found for found in transcripts.history(store.paths) if found.modified > oldest]
    paths = (Path(found.path) for found in sorted(recent, key=lambda found: -found.modified))
    is_due = _expectation(store)
    for path in islice((p for p in paths if transcripts.is_subagent(p) == subagents), _LOOKED_AT):
        reader, answered = transcripts.read(path), None
        try:
            for event in reader:
                if bool(event.agent) != subagents:
                    continue
                if isinstance(event, Injection) and context.MARK in event.text:
                    yield True, event.attended
                    break
                answered = event if isinstance(event, Reply) else answered
            else:  # Until the model has answered, the transcript may only be lagging.
                if answered and is_due(reader, answered):
                    yield False, answered.attended
        except transcripts.UNREADABLE:
            continue


def _expectation(store: Store) -> Callable[[Transcript, Reply], bool]:
    """A delivery is due if the hook says that it made one, or a learning is for every reader."""
    served = [name.lower() for name in store.config[DeliverSettings].agent_types]
    for_all = [
        max(approval.approved_at, store.db.get(INSTALLED_AT))
        for approval in store.in_force()
        if approval.learning.rule()["when"].get("always")
        and (approval.learning.scope, approval.learning.only) == (GLOBAL, Only())
        and approval.learning.level != "draft"
        and not approval.trial
    ]

    def is_due(reader: Transcript, reply: Reply) -> bool:
        rows = ledger.Ledger(str(store.paths.state), reader.session).rows()
        claim = (reply.agent or MAIN, ledger.DELIVERED)
        if any((row[ledger.AGENT], row[ledger.OUTCOME]) == claim for row in rows):
            return True
        if reply.agent_type == UNKNOWN_AGENT:  # The client's own helpers start without a hook.
            return False
        is_served = not reply.agent or "*" in served or reply.agent_type.lower() in served
        return is_served and any(since < reader.started for since in for_all)

    return is_due
