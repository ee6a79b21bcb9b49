"""Finds the checks that the hook has not had one chance to apply in a long time."""

from collections.abc import Sequence

from plasticity.domain.learning import Approved
from plasticity.runtime.rules import GLOBAL
from plasticity.store import DAY, Store

# A long time is both, so that a holiday or one busy afternoon does not count.
_DAYS, _SESSIONS = 30, 10


def idle_checks(store: Store, learnings: Sequence[Approved]) -> dict[str, str]:
    """By id, since when, in words. Such a check may be right and unneeded, or may never match."""
    checked = [a for a in learnings if a.learning.when.check and a.learning.level != "draft"]
    if not checked:
        return {}
    last, sessions, found = store.firings.last_chances(), store.sessions.all(), {}
    for approved in checked:
        learning = approved.learning
        since = max(approved.approved_at, last.get(learning.id, 0))
        days = (store.now() - since) // DAY
        missed = sum(s.started > since and learning.scope in (GLOBAL, s.project) for s in sessions)
        if days >= _DAYS and missed >= _SESSIONS:
            found[learning.id] = f"no chance to apply in {days:,} days and {missed:,} sessions"
    return found
