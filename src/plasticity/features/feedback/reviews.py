"""Picks up findings and verdicts from review subagents that know nothing of Plasticity."""

from functools import lru_cache

from msgspec.structs import replace

from plasticity.domain.errors import PlasticityError
from plasticity.domain.events import AGENT_TOOLS, Event, Reply
from plasticity.domain.ids import sha256
from plasticity.domain.settings.core import Learn
from plasticity.features.feedback import packs, review_reports
from plasticity.features.feedback.event_table import AgentEvents
from plasticity.features.feedback.pack import Pack
from plasticity.features.feedback.recording import cleaned
from plasticity.learn.intake import Batch
from plasticity.store.store import Store


def listen(store: Store, batch: Batch) -> None:
    """A report is the Agent call's result or, in the background, only the subagent's own reply."""
    for call, _ in batch.calls:
        if call.tool in AGENT_TOOLS and not call.is_error:
            agent = str(call.input.get("subagent_type") or "general-purpose")
            task = str(call.input.get("description") or "")
            if "review" in task.lower() or _reviews(store, agent):
                _keep(store, batch, call, agent, call.output)
    for event in batch.events:
        if event.agent and type(event) is Reply and _reviews(store, event.agent_type):
            _keep(store, batch, event, event.agent_type, event.text)


@lru_cache(maxsize=256)
def _reviews(store: Store, agent: str) -> bool:
    return _pack(store).role_of(agent) == "review"


def _pack(store: Store) -> Pack:
    try:
        return packs.in_use(store)
    except PlasticityError:
        return packs.default()  # `feedback-report` names the fault. It must not stop a sweep.


def _keep(store: Store, batch: Batch, source: Event, agent: str, report: str) -> None:
    if not (source.attended or store.config[Learn].headless):
        return
    for found in review_reports.read(report):
        event = cleaned(replace(found, agent=agent, at=int(source.at), from_report=True))
        # The same words in one session are one finding, in whichever file they were read.
        key = sha256(repr((event.text, event.file, event.verdict, event.critical, event.high)))
        AgentEvents(store.db).add(batch.session.number, key[:16], event)
