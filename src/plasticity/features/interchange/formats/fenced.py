"""Finds the records in a text file: each is `key: value` lines, and then a Markdown body.

`---` alone proves nothing. It may be missing, it may be a rule in a body, and one such line
may both close a record and open the next. So a record is known by its keys.
"""

import re
from typing import NamedTuple

from plasticity.features.interchange.formats import loose, markdown

_FENCE = re.compile(r"-{3,}")
_WRAPPED = re.compile(r"^```\w*\n+(---\n(?:(?!^```\w*\n+---$).)*?)^```$", re.S | re.M)
_NAMING = {"id", "trigger"}
_KNOWN = {*_NAMING, "name", "action", "confidence", "domain", "pattern", "inject", "description"}
_LISTS = {"instincts", "rules", "proposals", "learnings", "patterns"}


class Part(NamedTuple):
    head: str
    body: str


def split(text: str) -> list[Part]:
    """Nothing if the text has no record."""
    # Models wrap whole records in code blocks. Inside a record, such a block is an example.
    return _split(text) or _split(_WRAPPED.sub(r"\1", text))


def _split(text: str) -> list[Part]:
    lines = text.split("\n")
    in_code = [code for _, code in markdown.marked(lines)]
    heads: list[tuple[int, int]] = []
    start, fenced = 0, False
    while start < len(lines):
        line, key = lines[start], "" if in_code[start] else _key(lines[start])
        if key and (fenced or not heads or key == "id"):
            end = _head_end(lines, start, fenced)
            if _is_head({_key(each) for each in lines[start:end]}, fenced, not heads):
                heads.append((start, end))
            start, fenced = end, False
            continue
        if line and not line.startswith("# "):
            fenced = bool(_FENCE.fullmatch(line))
        start += 1
    stops = [begin for begin, _ in heads[1:]] + [len(lines)]
    return [
        Part("\n".join(lines[begin:end]), _body(lines[end:stop]))
        for (begin, end), stop in zip(heads, stops, strict=False)
    ]


def _key(line: str) -> str:
    return loose.key_name(found[1]) if (found := loose.KEY.match(line)) else ""


def _head_end(lines: list[str], start: int, fenced: bool) -> int:
    named, end = False, start + 1
    for number in range(start, len(lines)):
        line, key = lines[number], _key(lines[number])
        if _FENCE.fullmatch(line) or line.startswith("##") or (named and key == "id"):
            break
        if key or line.startswith((" ", "\t", "- ")):
            named, end = named or key == "id", number + 1
        elif line and not line.startswith("#"):
            if not fenced or end < number:
                break
            end = number + 1  # A long value that was wrapped without indenting it.
    return end


def _is_head(keys: set[str], fenced: bool, first: bool) -> bool:
    if first and (keys & _LISTS or (fenced and keys & (_KNOWN | {"when"}))):
        return True
    return len(keys & _KNOWN) >= 2 and bool(keys & _NAMING or (first and "action" in keys))


def _body(lines: list[str]) -> str:
    return re.sub(r"\A\s*-{3,}(?:\n|\Z)", "", "\n".join(lines)).strip()
