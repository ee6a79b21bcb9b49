"""Reads files and folders into records, tells each file's format, and names what it skips."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.features.interchange.foreign import Entry, Skipped, Unusable
from plasticity.features.interchange.formats import bullets, hookify, loose, native, record
from plasticity.rules.instructions import files as instruction_files
from plasticity.text import front_matter

SIZE_LIMIT = 8 * 2**20
RECORD_LIMIT = 10_000

_SUFFIXES = (".md", ".markdown", ".yaml", ".yml", ".json")
_NOT_ENTERED = (".git", "node_modules", ".venv", "__pycache__", ".stversions")
_REGISTRIES = ("projects.json", "project.json", "_projects.json", "_sinapsis-projects.json")
_DERIVED = {
    "evolved": "it was generated from instincts; `plasticity evolve` grows such files again",
    "feedback": "it was generated from instincts; `plasticity feedback-report` lists such advice",
}
_JSON = re.compile(r"""\s*(?:\{\s*["}]|\[\s*[{\[\]])""")
_YAML_LIST = re.compile(r"(?:\s*(?:#.*|---)\n)*\s*-\s+[\"']?\w+[\"']?\s*:")
_FENCES = re.compile(r"(?m)^---$")
_CODE_BLOCK = re.compile(r"```\w*\n(.*)\n```", re.S)
_STATES_TRIGGER = re.compile(r"(?im)^(?:[-*] +)?\*\*trigger(?::\*\*|\*\* ?:)")
_STATES_ACTION = re.compile(r"(?im)^(?:#+ +|(?:[-*] +)?\*\*)(?:action|solution)(?::|\*\*|$)")


def read(paths: Iterable[Path]) -> tuple[list[tuple[Path, Entry]], list[Skipped]]:
    """Each record with its file, and the files that gave none."""
    entries, skipped, seen = list[tuple[Path, Entry]](), list[Skipped](), set[str]()
    for given in paths:
        for path in _walk(given, skipped) if given.is_dir() else [given]:
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            if isinstance(found := _read_file(path, path == given), Skipped):
                skipped.append(found)
            else:
                entries += [(path, entry) for entry in found]
                if bullets.is_instruction_file(path):
                    entries += _imported(path, seen)
            if len(entries) > RECORD_LIMIT:
                raise PlasticityError(
                    f"{given} brings the records past the limit of {RECORD_LIMIT:,}. Nothing was "
                    "imported. Import it in parts."
                )
    return entries, skipped


def _imported(path: Path, seen: set[str]) -> Iterator[tuple[Path, Entry]]:
    """The rules of the files that an instruction file brings in with `@`."""
    for file in instruction_files.with_imports([(path, None)], Path.home())[1:]:
        if (real := os.path.realpath(file.path)) not in seen:
            seen.add(real)
            if file.problem:
                yield file.path, Unusable("", file.problem, refused=True)
            else:
                yield from ((file.path, e) for e in bullets.read(_text(file.path), file.path))


def _walk(root: Path, skipped: list[Skipped]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        skipped.append(Skipped(Path(error.filename), str(error.strerror), refused=True))

    for folder, folders, names in os.walk(root, onerror=unreadable):
        for name in sorted(folders):
            path = Path(folder, name)
            if path.is_symlink() or name in _NOT_ENTERED:
                skipped.append(Skipped(path, "links and tools' own folders are not entered"))
        folders[:] = sorted(set(folders) - set(_NOT_ENTERED))
        yield from (Path(folder, name) for name in sorted(names))


def _read_file(path: Path, named: bool) -> list[Entry] | Skipped:
    if reason := _not_for_import(path, named):
        return Skipped(path, reason)
    try:
        entries = list(islice(_entries(path, _text(path), named), RECORD_LIMIT + 1))
    except (PlasticityError, OSError) as error:
        reason = str(error.strerror if isinstance(error, OSError) else error)
        return Skipped(path, reason, refused=True)
    return entries or Skipped(path, "it holds no instinct, rule or note")


def _not_for_import(path: Path, named: bool) -> str:
    name = path.name.lower()
    if name.startswith("observations") and ".jsonl" in name:
        return "observation logs hold secrets, and are never read"
    if name in _REGISTRIES:
        return "it is a project registry, read only to map project ids"
    if name == "memory.md":
        return "it is an index of other files"
    if named:
        return ""
    if ".sync-conflict-" in name or "conflicted copy" in name:
        return "it is a sync tool's conflict copy"
    if path.suffix.lower() not in _SUFFIXES and not bullets.is_instruction_file(path):
        return "it is not Markdown, YAML or JSON"
    derived = (entry for entry in path.parents[:3] if entry.name in _DERIVED)
    return next((_DERIVED[e.name] for e in derived if (e.parent / "instincts").is_dir()), "")


def _text(path: Path) -> str:
    if not path.is_file():
        raise PlasticityError("it is not a regular file")
    if (size := path.stat().st_size) > SIZE_LIMIT:
        raise PlasticityError(f"it is too large: {size / 2**20:,.0f} MiB, and the limit is 8 MiB")
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise PlasticityError("it is not UTF-8; save it as UTF-8") from None


def _entries(path: Path, source: str, named: bool) -> Iterator[Entry]:
    """`named` is whether the owner gave this very file, and not a folder that holds it."""
    lines = re.split(r"\r\n?|\n", source.lstrip("\ufeff").replace("\xa0", " "))
    text = "\n".join(line.rstrip() for line in lines)
    if (pasted := _CODE_BLOCK.fullmatch(text.strip())) and "```" not in pasted[1]:
        text = pasted[1]
    suffix = path.suffix.lower()
    if suffix == ".json" or _JSON.match(text):
        data = _json(text)
        is_export = isinstance(data, dict) and native.MARK in data
        yield from native.read_export(data) if is_export else record.read_list(data)
    elif _is_native(text):
        yield native.read_file(path.stem, source)
    elif bullets.is_instruction_file(path):
        yield from bullets.read(text, path)
    elif suffix != ".md" and _YAML_LIST.match(text):
        yield from record.read_list(loose.load(_FENCES.sub("", text)))
    elif parts := loose.split(text):
        for head, body in parts:
            yield from _record(path, loose.load(head), body)
    elif _is_note(path, text):
        records = _by_heading(text)
        stem = path.parent.name if path.stem.lower() == "skill" else path.stem
        name = {"name": stem} if len(records) == 1 and "**id" not in text.lower() else {}
        yield from (record.read(name, part, _kind(path, {})) for part in records)
    elif suffix != ".md":
        data = loose.load(_FENCES.sub("", text))
        if isinstance(data, dict) and isinstance(data.get("instinct"), dict):
            yield record.read(data["instinct"])
    elif named:
        yield from bullets.read(text, path)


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
    for _ in range(front_matter.DEPTH_LIMIT):
        nested = (value for value in level if isinstance(value, (dict, list)))
        level = [item for e in nested for item in (e.values() if isinstance(e, dict) else e)]
    if level:
        raise PlasticityError(f"it is nested deeper than {front_matter.DEPTH_LIMIT} levels")
    return data


def _is_native(text: str) -> bool:
    """Our `when` holds keys, where another tool's would hold prose."""
    found = front_matter.find(text)
    ours = r"""(?im)^["']?when["']? *:(?: *(?:\{|always$)|(?: *#.*)?\n\s+["']?\w+["']? *:)"""
    return bool(found and re.search(ours, found.text))


def _record(path: Path, head: dict[str, Any], body: str) -> Iterator[Entry]:
    if record.holds_list(head):
        yield from record.read_list(head)
    elif "event" in head or path.name.lower().startswith("hookify."):
        yield hookify.read(head, body)
    else:
        yield record.read(head, body, _kind(path, head))


def _kind(path: Path, head: dict[str, Any]) -> str:
    folders = [entry.name.lower() for entry in path.parents[:2]]
    if "id" in head or "trigger" in head:
        return "instinct"
    typed = record.Fields(head)("type").lower() in ("user", "feedback", "project", "reference")
    if typed or (folders[:1] == ["memory"] and "name" in head):
        return "memory note"
    return "learned note" if "learned" in folders or "name" in head else "instinct"


def _by_heading(text: str) -> list[str]:
    """One text for each action, split at the highest level of heading that parts them."""
    if len(_STATES_ACTION.findall(text)) > 1:
        for level in range(1, 5):
            parts: list[list[str]] = [[]]
            for line, in_code in bullets.marked(text.split("\n")):
                if not in_code and line.startswith("#" * level + " "):
                    parts.append([line[level - 1 :]])
                else:
                    parts[-1].append(line)
            texts = ["\n".join(part) for part in parts]
            if all(len(_STATES_ACTION.findall(part)) <= 1 for part in texts):
                return [part for part in texts if _STATES_ACTION.search(part)]
    return [text]
