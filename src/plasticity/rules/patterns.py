"""What is wrong with a `pattern` trigger, if anything."""

from plasticity.runtime.regex import problem as problem
from plasticity.runtime.regex import search
from plasticity.runtime.wire.translated import ORDINARY_CALLS


def matches_everything(pattern: str) -> bool:
    return all(search(pattern, call) for call in ORDINARY_CALLS)
