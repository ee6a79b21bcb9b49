"""A learning's trigger and scope in plain words."""

from collections.abc import Iterable, Mapping, Sequence

from plasticity.domain.learning import Learning
from plasticity.runtime.rules import GLOBAL

_ACTIONS = {
    "remind": "Reminds",
    "pause": "Stops the first attempt",
    "ask": "Asks you first",
    "block": "Blocks the call",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _either(values: Iterable[str]) -> str:
    return " or ".join(f"`{value}`" for value in values)


def trigger(learning: Learning) -> str:
    when = learning.when
    on_calls = {
        f"when the agent runs {_either(when.command)}": when.command,
        f"when the agent touches {_either(when.path)}": when.path,
        f"when a tool call matches {_either(when.pattern)}": when.pattern,
    }
    others: dict[str, object] = {
        "at the start of every session and subagent": when.always,
        f"when a prompt is about {', '.join(when.keywords)}": when.keywords,
        f"when a prompt says {_either(when.phrase)}": when.phrase,
        f"after an error that says {_either(when.error)}": when.error,
    }
    if finish := when.finish:
        others[f"on stopping after edits to {_either(finish.edited)} without `{finish.run}`"] = True
    # Only a tool call can be stopped; any other trigger reminds, whatever the action.
    moments = {"remind": [words for words, present in others.items() if present]}
    moments.setdefault(learning.action, []).extend(w for w, present in on_calls.items() if present)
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
