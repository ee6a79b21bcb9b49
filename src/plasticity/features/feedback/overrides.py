"""Reads overrides out of transcripts: a plan sent back, or a recommended option passed over."""

from collections.abc import Iterator

from msgspec.structs import replace

from plasticity.domain import sha256
from plasticity.domain.events import Call, Event, Turn
from plasticity.features.feedback.events import PLAN, AgentEvent, AgentEvents, cleaned
from plasticity.hosts import choices
from plasticity.learn.intake import Batch
from plasticity.runtime.rules import MAIN
from plasticity.store import Store


def listen(store: Store, batch: Batch) -> None:
    for source, found in (*_answers(batch), *_plans(batch)):
        if source.attended:
            event = replace(found, agent=MAIN, at=int(source.at), from_report=True)
            key = sha256(repr((source.uuid, event.subject)))[:16]
            AgentEvents(store.db).add(batch.session.number, key, cleaned(event))


def _answers(batch: Batch) -> Iterator[tuple[Event, AgentEvent]]:
    for call, _ in batch.calls:
        for subject, question, advised, chosen in choices.passed_over(call):
            event = AgentEvent(kind="override", subject=subject, text=question)
            yield call, replace(event, recommended=advised, chosen=chosen)


def _plans(batch: Batch) -> Iterator[tuple[Event, AgentEvent]]:
    """Only with the owner's words: a plan that is accepted into a new session is "rejected" too."""
    new, last = {turn.uuid for turn in batch.turns}, None
    for event in batch.events if batch.turns else ():
        if type(event) is Call and not event.agent:
            last = event if event.rejected and choices.is_plan(event) else None
        elif type(event) is Turn:
            if last and event.uuid in new:
                title = choices.plan_title(last) or "the plan"
                found = AgentEvent(kind="override", subject=PLAN, recommended=title)
                yield event, replace(found, chosen=event.text)
            last = None
