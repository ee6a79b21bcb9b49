"""The events that planning and review agents reported, or that their reports showed."""

import msgspec
from msgspec.structs import replace

from plasticity.features.feedback.agent_event import AgentEvent
from plasticity.store.database import Table

_decode = msgspec.json.Decoder(AgentEvent).decode


class AgentEvents(Table):
    def add(self, session: int, key: str, event: AgentEvent) -> None:
        """A key that the session already has adds nothing."""
        row = (session, key, msgspec.json.encode(event).decode())
        self.db.execute("INSERT OR IGNORE INTO agent_events VALUES (?, ?, ?)", row)

    def all(self) -> list[AgentEvent]:
        """Oldest first."""
        rows = self.db.execute(
            """SELECT body, id, project FROM agent_events JOIN sessions ON number = session
               ORDER BY agent_events.rowid"""
        )
        events = (replace(_decode(body), session=name, project=at) for body, name, at in rows)
        return sorted(events, key=lambda each: each.at)

    def projects(self) -> set[str]:
        query = "SELECT DISTINCT project FROM agent_events JOIN sessions ON number = session"
        return {project for (project,) in self.db.execute(query)}
