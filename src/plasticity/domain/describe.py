"""A learning's trigger and scope in plain words."""

from collections.abc import Mapping, Sequence

from plasticity.domain.check import EXAMPLES
from plasticity.domain.learning import Learning
from plasticity.domain.settings import HOST_TITLES
from plasticity.runtime.action import BEFORE, STOP
from plasticity.runtime.checks import Use, either, kind
from plasticity.runtime.rules import GLOBAL

_ACTIONS = {
    "remind": "Reminds",
    "pause": "Stops the first attempt",
    "ask": "Asks you first",
    "block": "Blocks the call",
    "send back": "Sends the agent back",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def trigger(learning: Learning) -> str:
    by_effect = _by_effect(learning).items()
    return ". ".join(f"{_ACTIONS[act]} {', and '.join(at)}" for act, at in by_effect if at)


def moments(learning: Learning) -> list[str]:
    """When it applies, whatever it does then."""
    return [words for at in _by_effect(learning).values() for words in at]


def _by_effect(learning: Learning) -> dict[str, list[str]]:
    when = learning.when
    prompts = {
        "at the start of every session and subagent": when.always,
        f"when a prompt is about {', '.join(when.keywords)}": when.keywords,
        f"when a prompt says {either(when.phrase)}": when.phrase,
    }
    found = {"remind": [words for words, present in prompts.items() if present]}
    for use in when.uses:
        found.setdefault(_effect(use, learning.action), []).append(use.watcher.describe(use.value))
    return found


def _effect(use: Use, action: str) -> str:
    """Only a tool call can be stopped. Any other trigger reminds, whatever the action."""
    if use.module.startswith("checks.") and STOP in use.watches and BEFORE not in use.watches:
        return "send back"
    return action if BEFORE in use.watches and use.module != "triggers.about" else "remind"


def explained(learning: Learning) -> dict[str, str]:
    """By label, what else the owner should know of its checks, beside what `trigger` says."""
    if not (checks := learning.when.check):
        return {}
    broken, kept = (sum(len(check.get(key, ())) for check in checks) for key in EXAMPLES)
    parts = {
        "Lets pass": [kind(check["kind"]).passes(check) for check in checks],
        "Cannot see": [kind(check["kind"]).misses(check) for check in checks],
        "Examples": [
            f"{broken} that it must stop, and {kept} that it must let pass"
            if broken or kept
            else "none, so nothing shows that it works"
        ],
    }
    said = {label: "; ".join(dict.fromkeys(filter(None, texts))) for label, texts in parts.items()}
    return {label: f"{text.removesuffix('.')}." for label, text in said.items() if text}


def scope(learning: Learning, project_names: Mapping[str, str]) -> str:
    name = project_names.get(learning.scope, learning.scope)
    parts = ["In every project" if learning.scope == GLOBAL else f"In project {name}"]
    only = learning.only
    for prefix, names in (("on", only.os), ("on machine", only.machine), ("for agent", only.agent)):
        if names:
            parts.append(f"only {prefix} {' or '.join(names)}")
    if only.host:
        parts.append(f"only in {' or '.join(HOST_TITLES.get(name, name) for name in only.host)}")
    return ", ".join(parts)


def listed(problems: Sequence[str], limit: int = 3) -> str:
    """One sentence of the first few, with a count of the rest."""
    shown = "; ".join(problem.rstrip(".") for problem in problems[:limit])
    return f"{shown}; and {len(problems) - limit} more." if problems[limit:] else f"{shown}."
