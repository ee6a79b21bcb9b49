"""Tells the sessions that may still be running, whose outcome is not known yet."""

from collections import deque
from collections.abc import Sequence

from plasticity.domain.events import Call, Event, Reply
from plasticity.hosts import transcripts
from plasticity.store.meta import SWEPT_AT
from plasticity.store.sessions import Session
from plasticity.store.store import Store

QUIET_SECONDS = 30 * 60
OPEN_AT_ONCE = 8
"""A session is taken to have been left once this many others have been active after it."""


def unsettled(store: Store, sessions: Sequence[Session]) -> set[int]:
    """As of the last sweep, since nothing later has been counted."""
    quiet_since = (store.db.get(SWEPT_AT) or store.now()) - QUIET_SECONDS
    recent = [session for session in sessions if min(session.ended, session.swept) > quiet_since]
    recent.sort(key=lambda session: (-session.ended, -session.started))
    cursors, found = store.sessions.cursors() if recent else {}, set()
    for rank, session in enumerate(recent):
        for swept in store.sessions.transcripts(session.id):
            try:
                grew = swept.path.stat().st_size != swept.size
                tail = deque(transcripts.read(swept.path, cursors.get(str(swept.path))), maxlen=1)
            except (OSError, EOFError):  # Nothing is writing to a file that is gone.
                continue
            if grew or any(_goes_on(session, last, rank) for last in tail):
                found.add(session.number)
    return found


def _goes_on(session: Session, last: Event, rank: int) -> bool:
    if isinstance(last, Call) and not last.answered:
        return True
    # A headless session ends with its reply. An attended one waits for the next prompt.
    return rank < OPEN_AT_ONCE and (session.attended or not isinstance(last, Reply))
