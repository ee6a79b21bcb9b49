"""What some hosts cannot do, and what that means for one learning. docs/agents.md has them all."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from plasticity.domain.learning import Learning
from plasticity.hosts.host import Host
from plasticity.runtime.action import STOP
from plasticity.runtime.rules import MAIN


class Limit(NamedTuple):
    concerns: Callable[[Learning], object] = lambda _: False
    sentence: str = ""
    """For the card, with a place for the host's title."""


def _asks(learning: Learning) -> bool:
    return learning.action == "ask" and learning.when.on_tools


def _tells_agents_apart(learning: Learning) -> bool:
    """A stop is always the main thread's, so that much is known."""
    moments = {moment for use in learning.when.uses for moment in use.watches}
    agents = {name.lower() for name in learning.only.agent}
    return bool(agents and moments) and not (agents == {MAIN} and moments == {STOP})


def _only_for_subagents(learning: Learning) -> bool:
    agents = {name.lower() for name in learning.only.agent}
    return bool(agents - {MAIN} and (learning.when.keywords or learning.when.phrase))


def _on_reads(learning: Learning) -> bool:
    """A reminder that comes with one more call needs no warning."""
    when, tools = learning.when, {name.lower() for name in learning.when.tools}
    reads = "read" in tools if tools else bool(when.path)
    return reads and learning.action != "remind"


LIMITS = {
    "ask": Limit(_asks, "{} cannot ask you, so there the call is denied."),
    "ask-unattended": Limit(_asks, "When {} runs headless it cannot ask, and the call is denied."),
    "extend-task": Limit(
        _only_for_subagents, "{} hides a subagent's task, so there your own prompt must match."
    ),
    "subagent-start": Limit(
        _tells_agents_apart, "In {} a subagent's calls count as the main thread's."
    ),
    "read-tool": Limit(
        _on_reads, "{} reads files with commands such as `cat`, so there those count."
    ),
    "status-line": Limit(),
}


def caveats(learning: Learning, hosts: Iterable[Host]) -> list[str]:
    """Where these hosts hold the learning otherwise than its card says."""
    return [
        limit.sentence.format(host.title)
        for host in hosts
        if host.name in (learning.only.host or [host.name])
        for name, limit in LIMITS.items()
        if name in host.cannot and limit.concerns(learning)
    ]
