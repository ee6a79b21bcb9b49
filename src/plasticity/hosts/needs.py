"""The hooks that the learnings need, in no host's terms. Each host finds its own names for them."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime.action import AFTER, ANY, BEFORE, CHANGE, COMMAND, FAILED, STOP

# To learn what a command changed, and to tell that from what other tools did.
_FOR_CHANGES = {BEFORE: (COMMAND,), AFTER: (COMMAND, CHANGE), FAILED: (COMMAND,)}


class Need(NamedTuple):
    moment: str
    action: str
    """A kind of action, or ANY."""
    tools: tuple[str, ...] = ()
    """If there are any, only these: the host's own names, as the owner wrote them."""
    errors: tuple[str, ...] = ()
    """The texts that it waits for in a failure."""


def needs(learnings: Iterable[Learning], known_tools: Collection[str] = ()) -> set[Need]:
    """`known_tools` are the host's own, which a pattern may narrow itself to."""
    in_force = (learning for learning in learnings if learning.level != "draft")
    return {need for learning in in_force for need in _of(learning.when, known_tools)}


def _of(when: Trigger, known_tools: Collection[str]) -> Iterator[Need]:
    for use in when.uses:
        tools = tuple(use.tools)
        if not tools and (narrow := getattr(use.watcher, "tools_named", None)):
            tools = narrow(use.value, known_tools)
        for moment, actions in use.watches.items():
            errors = when.error if moment == FAILED else ()
            if tools and moment == BEFORE:  # Naming a tool also widens a trigger to it.
                yield Need(moment, ANY, tools)
            else:
                for action in actions:
                    yield Need(moment, action, () if moment == STOP else tools, errors)
        if use.sees_changes:
            yield from (Need(moment, a) for moment, kinds in _FOR_CHANGES.items() for a in kinds)
