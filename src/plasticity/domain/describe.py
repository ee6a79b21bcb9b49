"""A learning's trigger and scope in plain words."""

from collections.abc import Mapping, Sequence

from plasticity.domain.learning import Learning
from plasticity.runtime.action import BEFORE
from plasticity.runtime.checks import either
from plasticity.runtime.rules import GLOBAL

_ACTIONS = {
    "remind": "Reminds",
    "pause": "Stops the first attempt",
    "ask": "Asks you first",
    "block": "Blocks the call",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def trigger(learning: Learning) -> str:
    when = learning.when
    prompts = {
        "at the start of every session and subagent": when.always,
        f"when a prompt is about {', '.join(when.keywords)}": when.keywords,
        f"when a prompt says {either(when.phrase)}": when.phrase,
    }
    moments = {"remind": [words for words, present in prompts.items() if present]}
    for use in when.uses:
        # Only a tool call can be stopped; any other trigger reminds, whatever the action.
        action = learning.action if BEFORE in use.watches else "remind"
        moments.setdefault(action, []).append(use.watcher.describe(use.value))
    return ". ".join(f"{_ACTIONS[act]} {', and '.join(at)}" for act, at in moments.items() if at)


def scope(learning: Learning, project_names: Mapping[str, str]) -> str:
    name = project_names.get(learning.scope, learning.scope)
    parts = ["In every project" if learning.scope == GLOBAL else f"In project {name}"]
    only = learning.only
    for prefix, names in (("on", only.os), ("on machine", only.machine), ("for agent", only.agent)):
        if names:
            parts.append(f"only {prefix} {' or '.join(names)}")
    return ", ".join(parts)


def listed(problems: Sequence[str], limit: int = 3) -> str:
    """One sentence of the first few, with a count of the rest."""
    shown = "; ".join(problem.rstrip(".") for problem in problems[:limit])
    return f"{shown}; and {len(problems) - limit} more." if problems[limit:] else f"{shown}."
