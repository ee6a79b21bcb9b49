"""What is wrong with a `pattern` trigger, if anything."""

from plasticity.hosts import DEFAULT
from plasticity.runtime.regex import problem as problem
from plasticity.runtime.regex import search


def matches_everything(pattern: str) -> bool:
    return all(search(pattern, call) for call in DEFAULT.ordinary_calls)
