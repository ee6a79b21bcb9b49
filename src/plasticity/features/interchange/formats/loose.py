"""Reads `key: value` records as models and people write them, which is often not valid YAML.

An unquoted colon, a regex with bare backslashes and a repeated key are all common. So the
structure is taken from the indentation, and YAML is asked only about one quoted value at a time.

A `---` line may be missing, may be a rule in a body, or may both close a record and open the
next. So a record is recognised by its keys.
"""

import re
import textwrap
from collections.abc import Callable
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.features.interchange.formats.bullets import key_name, marked
from plasticity.text import front_matter

KEY = re.compile(r"""["']?([A-Za-z_][\w -]{0,40}?)["']?[ \t]*:(?!//)(.*)""")
_ITEM = re.compile(r"-(?:\s|$)")
_ANCHOR = re.compile(r"(?m)(?:^|[:\[,-])[ \t]*&([\w-]+)")
_ALIAS = re.compile(r"(?m)(?:^|[:\[,-])[ \t]*\*([\w-]+)[ \t]*(?:[,\]}]|$)")
_FREE_TEXT = ("trigger", "trigger_pattern", "pattern", "action", "inject", "description")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_FENCE = re.compile(r"-{3,}")
_WRAPPED = re.compile(r"^```\w*\n+(---\n(?:(?!^```\w*\n+---$).)*?)^```$", re.S | re.M)
_NAMING = {"id", "trigger"}
_KNOWN = {*_NAMING, "name", "action", "confidence", "domain", "pattern", "inject", "description"}
_LISTS = {"instincts", "rules", "proposals", "learnings", "patterns"}


def load(text: str) -> Any:
    """Mappings, lists and text. Raises on aliases and on deep nesting."""
    if set(_ANCHOR.findall(text)) & set(_ALIAS.findall(text)):
        raise PlasticityError("it uses YAML aliases, which can expand without limit")
    return _block(text.expandtabs(2).split("\n"), "", 0)


def _block(lines: list[str], key: str, depth: int) -> Any:
    if depth > front_matter.DEPTH_LIMIT:
        raise PlasticityError(f"it is nested deeper than {front_matter.DEPTH_LIMIT} levels")
    said = [n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")]
    if not said:
        return ""
    margin = len(lines[said[0]]) - len(lines[said[0]].lstrip())
    lines = [line.removeprefix(" " * margin) for line in lines[said[0] :] if line[:1] != "#"]
    if _ITEM.match(lines[0]):
        items = _parts(lines, _ITEM.match)
        return [_block([f" {first[1:]}", *rest], key, depth + 1) for first, *rest in items]
    if not (found := KEY.match(lines[0])) or (depth and found[2][:1].strip()):
        return _scalar(lines[0], lines[1:], key)
    fields: dict[str, Any] = {}
    for first, *rest in _parts(lines, KEY.match):
        written, value = KEY.findall(first)[0]
        name = key_name(written)
        nested = value.strip()[:1] == "" or (value.strip()[0] == "#" and any(rest))
        if nested and name in _FREE_TEXT and not _ITEM.match("".join(rest).lstrip()):
            fields[name] = _scalar("", rest, name)
        else:
            fields[name] = _block(rest, name, depth + 1) if nested else _scalar(value, rest, name)
    return fields


def _parts(lines: list[str], opens: Callable[[str], object]) -> list[list[str]]:
    parts: list[list[str]] = []
    for line in lines:
        if opens(line):
            parts.append([])
        parts[-1].append(line)
    return parts


def _scalar(first: str, rest: list[str], key: str) -> Any:
    first = first.strip()
    if re.fullmatch(r"[|>][+\d-]{0,2}", first):
        text = textwrap.dedent("\n".join(rest)).strip()
        return text if first[0] == "|" else re.sub(r"(?<!\n)\n(?!\n)", " ", text)
    text = " ".join(line.strip() for line in (first, *rest) if line.strip()[:1] not in ("", "#"))
    quoted = text[:1] in ("'", '"')
    flow = text[:1] in ("[", "{") and key not in _FREE_TEXT
    if (quoted or flow) and len(text) <= front_matter.SIZE_LIMIT:
        try:
            value = front_matter.load(text)
        except PlasticityError:
            value = None
        # In "\bword\b" the writer meant a regex, and not two backspaces.
        if (flow and value is not None) or (isinstance(value, str) and not _CONTROL.search(value)):
            return value
    if quoted and len(text) > 1 and text[-1] == text[0]:
        return text[1:-1]
    return text if key in _FREE_TEXT else text.partition(" #")[0].rstrip()


def split(text: str) -> list[tuple[str, str]]:
    """Each record's `key: value` lines, and its Markdown body."""
    # Models wrap whole records in code blocks. Inside a record, such a block is an example.
    return _split(text) or _split(_WRAPPED.sub(r"\1", text))


def _split(text: str) -> list[tuple[str, str]]:
    lines = text.split("\n")
    in_code = [code for _, code in marked(lines)]
    heads: list[tuple[int, int]] = []
    start, fenced = 0, False
    while start < len(lines):
        line, key = lines[start], "" if in_code[start] else _key(lines[start])
        if key and (fenced or not heads or key == "id"):
            end = _head_end(lines, start, fenced)
            if _is_head({_key(row) for row in lines[start:end]}, fenced, not heads):
                heads.append((start, end))
            start, fenced = end, False
            continue
        if line and not line.startswith("# "):
            fenced = bool(_FENCE.fullmatch(line))
        start += 1
    stops = [begin for begin, _ in heads[1:]] + [len(lines)]
    return [
        ("\n".join(lines[begin:end]), _body(lines[end:stop]))
        for (begin, end), stop in zip(heads, stops, strict=False)
    ]


def _key(line: str) -> str:
    return key_name(found[1]) if (found := KEY.match(line)) else ""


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
