"""Which learnings reach one agent together, and the budget for its largest always-on block."""

from collections.abc import Iterable
from itertools import product

from plasticity.domain.learning import Learning, Only
from plasticity.runtime import context
from plasticity.runtime.rules import GLOBAL, MAIN, Audience

LIMIT = context.ALWAYS_LIMIT


def used(learnings: Iterable[Learning]) -> int:
    """The length of the largest block that any one agent gets."""
    rules = [
        learning.rule()
        for learning in learnings
        if learning.when.always and learning.level != "draft" and not learning.absorbed_by
    ]

    def named(trait: str, other: str) -> set[str]:
        return {other, *(name for rule in rules for name in rule["only"].get(trait, ()))}

    scopes = {GLOBAL, *(rule["scope"] for rule in rules)}
    traits = named("machine", ""), named("agent", MAIN), named("os", ""), named("host", "other")
    readers = product(scopes, *traits)
    audiences = (Audience(scope.lower, *traits) for scope, *traits in readers)
    return max(len(context.always(list(filter(each.admits, rules)))) for each in audiences)


def can_meet(one: Learning, other: Learning) -> bool:
    if GLOBAL not in (one.scope, other.scope) and one.scope != other.scope:
        return False
    for trait in Only.__struct_fields__:
        mine, theirs = ({n.lower() for n in getattr(side.only, trait)} for side in (one, other))
        if mine and theirs and not mine & theirs:
            return False
    return True
