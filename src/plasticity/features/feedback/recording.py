"""Keeps the events that agents report, without secrets or personal paths."""

import os
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from plasticity.domain.settings.core import Learn
from plasticity.features.feedback.agent_event import AgentEvent
from plasticity.features.feedback.event_table import AgentEvents
from plasticity.learn.projects import is_excluded, project_of
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize
from plasticity.store.sessions import Session
from plasticity.store.store import DAY, Store

_TEXT_LIMIT, _NAME_LIMIT = 280, 120


def cleaned(event: AgentEvent) -> AgentEvent:
    def clean(text: str, limit: int = _NAME_LIMIT) -> str:
        return depersonalize(excerpt(text, limit))

    texts = {
        key: clean(value, _TEXT_LIMIT if key in ("text", "cause") else _NAME_LIMIT)
        for key, value in asdict(event).items()
        if value and isinstance(value, str)
    }
    texts |= {"domain": clean(event.domain).lower(), "session": "", "project": ""}
    return replace(event, **texts, figures={clean(k, 40): v for k, v in event.figures.items()})


def record(store: Store, events: Sequence[AgentEvent], folder: str, session: str = "") -> int:
    """Return how many were kept. Those that name no session share one a day."""
    project, now, kept = project_of(folder), store.now(), 0
    if is_excluded(project, folder, store.config[Learn].exclude):
        return 0
    with store.db.transaction():
        store.sessions.add_project(project)
        for event in events:
            name = (event.session or session or f"observed-{project.id}-{now // DAY}")[:200]
            if store.sessions.is_forgotten(name):
                continue
            # The sweep fills this in, if the session has a transcript.
            stub = Session(0, name, project.id, store.machine, False, False, now, now, 0, 0, now)
            known = store.sessions.find(name)
            number = known.number if known else store.sessions.merge(stub)
            stamped = cleaned(replace(event, at=event.at or now))
            AgentEvents(store.db).add(number, os.urandom(8).hex(), stamped)
            kept += 1
    return kept
