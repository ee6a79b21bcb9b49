"""What is in force, what it stopped this week, and what is wrong or waiting."""

from dataclasses import dataclass

from plasticity.domain.learning import Learning
from plasticity.install.repair import hook_problems
from plasticity.store import DAY, INSTALLED, Store


@dataclass(frozen=True)
class Situation:
    installed: bool
    problems: list[str]
    """Why approved learnings do not reach an agent."""
    in_force: list[Learning]
    drafts: int
    stopped: list[tuple[Learning, int]]
    """In the last 7 days, most first."""
    allowed: int
    """The stopped calls that the owner let through in that time."""
    waiting: int
    sessions: int


def overview(store: Store) -> Situation:
    learnings = [approved.learning for approved in store.in_force()]
    in_force = [learning for learning in learnings if learning.level != "draft"]
    since = store.now() - 7 * DAY
    stops, allowed = store.firings.stops(since), store.firings.allowed(since)
    stopped = [(learning, stops[learning.id]) for learning in in_force if learning.id in stops]
    return Situation(
        installed=store.db.get(INSTALLED),
        problems=hook_problems(store),
        in_force=in_force,
        drafts=len(learnings) - len(in_force),
        stopped=sorted(stopped, key=lambda pair: -pair[1]),
        allowed=sum(allowed.get(learning.id, 0) for learning, _ in stopped),
        waiting=sum(proposal.status == "pending" for proposal in store.proposals.open()),
        sessions=store.sessions.count(),
    )
