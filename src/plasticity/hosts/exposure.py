"""Reads from a transcript's own record which learnings the model was given."""

import re
from collections.abc import Iterator

from plasticity.domain.events import Call
from plasticity.runtime.context import MARK

_ID = re.compile(r" \[(\w[\w .+-]{0,99})\]$", re.M)


def learnings_in(text: str) -> Iterator[tuple[str, int]]:
    """Each learning's id and the length of its line, which may hold line breaks."""
    for block in text.split(MARK)[1:]:
        start = block.find("\n- ") + 1
        for found in _ID.finditer(block, start) if start else ():
            yield found[1], found.end() - start
            start = found.end() + 1


def is_stopped(call: Call) -> bool:
    """Whether a guard's reason is the call's result, which then may quote the very error."""
    return call.stopped
