"""Reads and edits JSON with comments, and keeps the text of all that did not change."""

import json
import re
from typing import Any

_STRING = r'"(?:\\.|[^"\\])*"'
_TOKEN = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.S)
_STRUCTURE = re.compile(rf"{_STRING}|[\[\]{{}},]")
_KEY = re.compile(rf"\s*({_STRING})\s*:")


def comments(text: str) -> list[str]:
    return [found[1] for found in _TOKEN.finditer(text) if found[1]]


def blanked(text: str) -> str:
    """With spaces for its comments, so that every position and line stays."""
    return _TOKEN.sub(lambda t: re.sub(r"[^\r\n]", " ", t[0]) if t[1] else t[0], text)


def edited(text: str, new: Any, indent: str, depth: int = 0) -> str:
    """`text` is one value with what surrounds it. What is added to an object or list comes last."""
    plain = blanked(text)
    old, start, end = json.loads(plain), len(plain) - len(plain.lstrip()), len(plain.rstrip())
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, (dict, list)):
        return text[:start] + _dumped(new, indent, depth) + text[end:]
    wanted = dict(new) if isinstance(new, dict) else dict(enumerate(new))
    kept, orphans = [], ""
    for member in _members(text[start + 1 : end - 1]):
        named = _KEY.match(blanked(member)) if isinstance(new, dict) else None
        if not blanked(member).strip():
            key = None
        elif named:
            key = json.loads(named[1])
        else:
            key = next(
                (n for n, item in wanted.items() if item == json.loads(blanked(member))), None
            )
        if key in wanted:
            at = named.end() if named else 0
            kept.append(member[:at] + edited(member[at:], wanted.pop(key), indent, depth + 1))
        else:
            orphans += "".join(f"\n{indent * (depth + 1)}{note}" for note in comments(member))
    # The comma must come before a comment that ends the last member's line.
    cut = len(blanked(kept[-1]).rstrip()) if kept else 0
    last = kept.pop() if kept else ""
    body = (
        ",".join([*kept, last[:cut]]) + "," * bool(last and wanted) + last[cut:].rstrip() + orphans
    )
    body += ",".join(
        f"\n{indent * (depth + 1)}{json.dumps(key) + ': ' if isinstance(new, dict) else ''}"
        + _dumped(value, indent, depth + 1)
        for key, value in wanted.items()
    )
    return f"{text[: start + 1]}{body}\n{indent * depth}{text[end - 1 :]}"


def _members(body: str) -> list[str]:
    level, cuts = 0, [-1]
    for token in _STRUCTURE.finditer(blanked(body)):
        level += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "," and not level:
            cuts.append(token.start())
    return [body[a + 1 : b] for a, b in zip(cuts, [*cuts[1:], len(body)], strict=True)]


def _dumped(value: Any, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)
