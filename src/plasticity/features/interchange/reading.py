"""Reads a file or a folder into records, and names all that it passes over."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from plasticity.domain.errors import PlasticityError
from plasticity.features.interchange.foreign import Entry, Skipped
from plasticity.features.interchange.formats import document

SIZE_LIMIT = 8 * 2**20
RECORD_LIMIT = 10_000

_SUFFIXES = (".md", ".markdown", ".yaml", ".yml", ".json")
_NOT_ENTERED = (".git", "node_modules", ".venv", "__pycache__", ".stversions")
_REGISTRIES = ("projects.json", "project.json", "_projects.json", "_sinapsis-projects.json")
_DERIVED = {
    "evolved": "it was generated from instincts; `plasticity evolve` grows such files again",
    "feedback": "it was generated from instincts; `plasticity feedback-report` lists such advice",
}


@dataclass
class Reading:
    entries: list[tuple[Path, Entry]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def read(paths: Iterable[Path]) -> Reading:
    result, seen = Reading(), set[str]()
    for given in paths:
        for path in _walk(given, result.skipped) if given.is_dir() else [given]:
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                _read_file(path, path == given, result)
            if len(result.entries) > RECORD_LIMIT:
                raise PlasticityError(
                    f"{given} brings the records past the limit of {RECORD_LIMIT:,}. Nothing was "
                    "imported. Import it in parts."
                )
    return result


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


def _read_file(path: Path, named: bool, result: Reading) -> None:
    if reason := _not_for_import(path, named):
        result.skipped.append(Skipped(path, reason))
        return
    try:
        entries = list(islice(document.read(path, _text(path), named), RECORD_LIMIT + 1))
    except (PlasticityError, OSError) as error:
        reason = str(error.strerror if isinstance(error, OSError) else error)
        result.skipped.append(Skipped(path, reason, refused=True))
        return
    result.entries += [(path, entry) for entry in entries]
    if not entries:
        result.skipped.append(Skipped(path, "it holds no instinct, rule or note"))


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
    if path.suffix.lower() not in _SUFFIXES:
        return "it is not Markdown, YAML or JSON"
    derived = (each for each in path.parents[:3] if each.name in _DERIVED)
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
