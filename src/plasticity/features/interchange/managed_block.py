"""The part of an AGENTS.md or CLAUDE.md that `export` owns."""

import re
from collections.abc import Iterable

from plasticity.domain.errors import PlasticityError

BEGIN = "<!-- plasticity:begin format=1. `plasticity export` rewrites this block. -->"
END = "<!-- plasticity:end -->"

_MARKER = re.compile(r"(?m)(?:^|(?<=\ufeff))<!-- plasticity:(begin|end)\b[^\n]*?-->")


def render(rules: Iterable[str]) -> str:
    """A rule cannot end the block early, or open a comment that hides the rest."""
    bullets = (f"- {rule}".replace("<!--", "&lt;!--").replace("\n", "\n  ") for rule in rules)
    lines = "\n".join([BEGIN, "## Learnings", "", *bullets, END]).split("\n")
    return "\n".join(line.rstrip() for line in lines) + "\n"


def holds(text: str) -> bool:
    return bool(_MARKER.search(text))


def without(text: str) -> str:
    span = _span(text)
    return text[: span[0]] + text[span[1] :] if span else text


def put(text: str, block: str) -> str:
    """`text` with `block` in place of the old one, or at its end, in the file's own line ends."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = block.rstrip("\n").replace("\n", newline)
    if span := _span(text):
        return text[: span[0]] + block + text[span[1] :]
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return text + gap + block + newline


def _span(text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [each[1] for each in markers] != ["begin", "end"]:
        line = text.count("\n", 0, markers[-1].start()) + 1
        raise PlasticityError(
            f"line {line}: there must be one `plasticity:begin` marker and then one "
            "`plasticity:end`; mend or remove them"
        )
    return markers[0].start(), markers[1].end()
