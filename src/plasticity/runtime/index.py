"""Lays out rules as snapshot entries."""

from plasticity.runtime import checks, prompts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.rules import Compiled


def entries(rules: "Sequence[Compiled]") -> "dict[str, object]":
    """`rules` come best first, so a lower number wins a tie."""
    always: dict[str, list[tuple[int, Compiled]]] = {}
    for number, rule in enumerate(rules):
        if rule["when"].get("always"):
            always.setdefault(rule["scope"], []).append((number, rule))
    return {
        **{f"rule:{number}": rule for number, rule in enumerate(rules)},
        **{f"id:{rule['id']}": number for number, rule in enumerate(rules)},
        **{f"always:{scope}": found for scope, found in always.items()},
        "always-scopes": len(always.keys() - {"global"}),
        **prompts.index(rules),
        **checks.index(rules),
    }
