"""Whether two learnings can reach one agent, and so can repeat or contradict each other."""

from plasticity.domain.learning import Learning, Only
from plasticity.runtime.rules import GLOBAL


def can_meet(one: Learning, other: Learning) -> bool:
    if GLOBAL not in (one.scope, other.scope) and one.scope != other.scope:
        return False
    for trait in Only.__struct_fields__:
        mine, theirs = ({n.lower() for n in getattr(side.only, trait)} for side in (one, other))
        if mine and theirs and not mine & theirs:
            return False
    return True
