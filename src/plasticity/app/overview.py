"""What is in force, what it stopped this week, and what is wrong or waiting."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from plasticity import hosts
from plasticity.domain import PlasticityError
from plasticity.domain.health import Diagnosis
from plasticity.domain.learning import Learning
from plasticity.install.repair import hook_problems
from plasticity.runtime import ledger
from plasticity.runtime.checkouts import root_of
from plasticity.store import DAY, INSTALLED, Store


@dataclass(frozen=True)
class Situation:
    installed: bool
    problems: list[str]
    """Why approved learnings do not reach an agent."""
    switched_off: list[Diagnosis]
    """For each agent that skips our hooks here, why, and what the owner must do."""
    in_force: list[Learning]
    drafts: int
    stopped: list[tuple[Learning, int]]
    """In the last 7 days, most first."""
    stops: int
    """In that time. A call that several learnings stopped counts once."""
    allowed: int
    """The stopped calls that the owner let through in that time."""
    waiting: int
    sessions: int
    unreviewed: bool
    """Whether a sweep has found something, and no first digest has been made of it."""


def overview(store: Store, folder: str) -> Situation:
    learnings = [approved.learning for approved in store.in_force()]
    in_force = [learning for learning in learnings if learning.level != "draft"]
    since = store.now() - 7 * DAY
    stops, allowed = store.firings.stops(since), store.firings.allowed(since)
    stopped = [(learning, stops[learning.id]) for learning in in_force if learning.id in stops]

    def once_each(counts: dict[str, int], repeat: str) -> int:
        repeats = store.firings.noted(repeat, since)
        own = {learning.id: counts.get(learning.id, 0) for learning, _ in stopped}
        # The rule that was first to stop a call may have been retired since.
        return max([sum(own.values()) - sum(repeats.get(name, 0) for name in own), *own.values()])

    return Situation(
        installed=store.db.get(INSTALLED),
        problems=hook_problems(store),
        switched_off=[*_switched_off(store, Path(root_of(folder) or folder))],
        in_force=in_force,
        drafts=len(learnings) - len(in_force),
        stopped=sorted(stopped, key=lambda pair: -pair[1]),
        stops=once_each(stops, ledger.SAME_STOP),
        allowed=once_each(allowed, ledger.SAME_PASS),
        waiting=sum(proposal.status == "pending" for proposal in store.proposals.open()),
        sessions=store.sessions.count(),
        unreviewed=store.proposals.is_empty() and bool(store.candidates.listed()),
    )


def _switched_off(store: Store, project: Path) -> Iterator[Diagnosis]:
    for host in hosts.connected(store.paths) if store.db.get(INSTALLED) else ():
        with suppress(PlasticityError, OSError):  # Settings that cannot be read are a problem.
            if (found := host.connection.enabled(store, project)).status == "fail":
                yield found
