"""Tells a file's format from its content and place, and hands it to that format's reader."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plasticity.domain.errors import PlasticityError
from plasticity.features.interchange.foreign import Entry
from plasticity.features.interchange.formats import (
    bullets,
    fenced,
    hookify,
    lists,
    loose,
    markdown,
    native,
    record,
)
from plasticity.text.front_matter import DEPTH_LIMIT

_JSON = re.compile(r"""\s*(?:\{\s*["}]|\[\s*[{\[\]])""")
_YAML_LIST = re.compile(r"(?:\s*(?:#.*|---)\n)*\s*-\s+[\"']?\w+[\"']?\s*:")
_FENCES = re.compile(r"(?m)^---$")
_CODE_BLOCK = re.compile(r"```\w*\n(.*)\n```", re.S)
_STATES_TRIGGER = re.compile(r"(?im)^(?:[-*] +)?\*\*trigger(?::\*\*|\*\* ?:)")
_STATES_ACTION = re.compile(r"(?im)^(?:#+ +|(?:[-*] +)?\*\*)(?:action|solution)(?::|\*\*|$)")


def read(path: Path, source: str, named: bool) -> Iterator[Entry]:
    """`named` is whether the owner gave this very file, and not a folder that holds it."""
    lines = re.split(r"\r\n?|\n", source.lstrip("\ufeff").replace("\xa0", " "))
    text = "\n".join(line.rstrip() for line in lines)
    if (pasted := _CODE_BLOCK.fullmatch(text.strip())) and "```" not in pasted[1]:
        text = pasted[1]
    suffix = path.suffix.lower()
    if suffix == ".json" or _JSON.match(text):
        data = _json(text)
        yield from native.read_export(data) if native.is_export(data) else lists.read(data)
    elif _is_native(text):
        yield native.read_file(path.stem, source)
    elif bullets.FILE_NAME.fullmatch(path.name):
        yield from bullets.read(text)
    elif suffix != ".md" and _YAML_LIST.match(text):
        yield from lists.read(loose.load(_FENCES.sub("", text)))
    elif parts := fenced.split(text):
        for part in parts:
            yield from _record(path, loose.load(part.head), part.body)
    elif _is_note(path, text):
        records = _by_heading(text)
        name = {"name": _stem(path)} if len(records) == 1 and "**id" not in text.lower() else {}
        yield from (record.read(name, each, _kind(path, {})) for each in records)
    elif suffix != ".md":
        data = loose.load(_FENCES.sub("", text))
        if isinstance(data, dict) and isinstance(data.get("instinct"), dict):
            yield record.read(data["instinct"])
    elif named:
        yield from bullets.read(text)


def _is_note(path: Path, text: str) -> bool:
    """Markdown with no keys, that still says what to do or when."""
    stated = _STATES_ACTION.search(text) or len(_STATES_TRIGGER.findall(text)) == 1
    return bool(stated) or _kind(path, {}) == "learned note"


def _json(text: str) -> Any:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise PlasticityError(f"line {error.lineno}: invalid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise PlasticityError("its JSON is nested too deeply, or has a huge number") from None
    level = [data]
    for _ in range(DEPTH_LIMIT):
        nested = (each for each in level if isinstance(each, (dict, list)))
        level = [item for e in nested for item in (e.values() if isinstance(e, dict) else e)]
    if level:
        raise PlasticityError(f"it is nested deeper than {DEPTH_LIMIT} levels")
    return data


def _is_native(text: str) -> bool:
    """Our `when` holds keys, where another tool's would hold prose."""
    head, closed, _ = text.lstrip().partition("\n---")
    ours = r"""(?im)^["']?when["']? *:(?: *(?:\{|always$)|(?: *#.*)?\n\s+["']?\w+["']? *:)"""
    return bool(closed and head.startswith("---") and re.search(ours, head))


def _record(path: Path, head: dict[str, Any], body: str) -> Iterator[Entry]:
    if lists.holds_list(head):
        yield from lists.read(head)
    elif "event" in head or path.name.lower().startswith("hookify."):
        yield hookify.read(head, body)
    else:
        yield record.read(head, body, _kind(path, head))


def _kind(path: Path, head: dict[str, Any]) -> str:
    folders = [each.name.lower() for each in path.parents[:2]]
    if "id" in head or "trigger" in head:
        return "instinct"
    typed = record.Fields(head)("type").lower() in ("user", "feedback", "project", "reference")
    if typed or (folders[:1] == ["memory"] and "name" in head):
        return "memory note"
    return "learned note" if "learned" in folders or "name" in head else "instinct"


def _stem(path: Path) -> str:
    return path.parent.name if path.stem.lower() == "skill" else path.stem


def _by_heading(text: str) -> list[str]:
    """One text for each action, split at the highest level of heading that parts them."""
    if len(_STATES_ACTION.findall(text)) > 1:
        for level in range(1, 5):
            parts: list[list[str]] = [[]]
            for line, in_code in markdown.marked(text.split("\n")):
                if not in_code and line.startswith("#" * level + " "):
                    parts.append([line[level - 1 :]])
                else:
                    parts[-1].append(line)
            texts = ["\n".join(part) for part in parts]
            if all(len(_STATES_ACTION.findall(each)) <= 1 for each in texts):
                return [each for each in texts if _STATES_ACTION.search(each)]
    return [text]
