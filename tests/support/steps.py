"""Short scenarios for the checks that follow a session, played in memory."""

from itertools import count

from plasticity.domain.check import read
from plasticity.rules.examples import index_of
from plasticity.rules.scenario import play

_TEXTS = count()


def step(text):
    """`$ cmd` passes, `! cmd` fails, `> prompt`, `< reply`, `? read`; else a file to write."""
    if not isinstance(text, str):
        return text
    key = {"$": "run", "!": "run", ">": "prompt", "<": "say", "?": "read"}.get(text[0])
    if not key:
        return {"write": text, "content": f"text {next(_TEXTS)}\n"}
    return {key: text[2:], **({"exit": 1} if text[0] == "!" else {})}


def stopped(check, steps, files=None):
    """Whether the last step, or the stop after it, breaks the check. No earlier one may."""
    played = play(index_of(read(check)), {"steps": [*map(step, steps)], "files": files or {}})
    assert not played.faults
    assert played.stopped_at is None or played.stopped_at >= len(steps) - 1
    return played.stopped_at is not None
