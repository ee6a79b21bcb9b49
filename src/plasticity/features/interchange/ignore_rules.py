"""Finds the Syncthing and git ignore rules that keep a removal from reaching other machines."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_LOOKED_AT = 5000  # Entries of one folder.
_PREFIX = re.compile(r"(?:!|\(\?[di]\))*")
_TOKENS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Ignored(NamedTuple):
    file: Path
    line: int
    rule: str
    path: Path


class _Rule(NamedTuple):
    file: Path
    line: int
    text: str
    regex: re.Pattern[str]
    includes: bool


def ignoring(paths: Iterable[Path], git_folder: Path) -> list[Ignored]:
    """Each rule that ignores one of `paths` or something in it.

    Git's rules count only for `git_folder`, where a repository is a way to sync dotfiles.
    """
    found: dict[tuple[Path, int, Path], Ignored] = {}
    for path in paths:
        inside = [path, *islice(path.rglob("*"), _LOOKED_AT)] if path.is_dir() else [path]
        for root, rules in _rule_sets(path, path.is_relative_to(git_folder)):
            for entry in inside:
                name = entry.relative_to(root).as_posix()
                rule = next((rule for rule in rules if rule.regex.match(name)), None)
                if rule and not rule.includes:
                    found[rule.file, rule.line, path] = Ignored(*rule[:3], path)
    return list(found.values())


def _rule_sets(path: Path, with_git: bool) -> Iterator[tuple[Path, list[_Rule]]]:
    """Rules in the order in which they decide: Syncthing's first match, and git's last."""
    for root in path.parents:
        if rules := list(_read(root / ".stignore", set())):
            yield root, rules
        if with_git and any((path / ".git").exists() for path in (root, *root.parents)):
            yield root, list(_read(root / ".gitignore", set()))[::-1]


def _read(file: Path, seen: set[Path]) -> Iterator[_Rule]:
    if not file.is_file() or file.resolve() in seen:
        return
    seen.add(file.resolve())
    git = file.name == ".gitignore"
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(map(str.strip, lines), 1):
        if not git and line.startswith("#include "):
            yield from _read(file.parent / line.removeprefix("#include ").strip(), seen)
        elif line and not line.startswith("#" if git else "//"):
            prefix = _PREFIX.findall(line)[0]
            glob = line[len(prefix) :].rstrip("/")
            rooted = "/" in glob if git else glob.startswith("/")
            regex = ("" if rooted else "(?:.*/)?") + _regex(glob.lstrip("/")) + "(?:/|$)"
            flags = re.I if "(?i)" in prefix else 0
            try:
                yield _Rule(file, number, line, re.compile(regex, flags), "!" in prefix)
            except re.error:
                continue  # A range such as [z-a], which matches nothing.


def _regex(glob: str) -> str:
    def token(found: re.Match[str]) -> str:
        text = found[0]
        if len(text) > 1 and text[0] == "{":
            return f"(?:{'|'.join(map(_regex, text[1:-1].split(',')))})"
        if len(text) > 1 and text[0] == "[":
            return text.replace("[!", "[^", 1)
        return _TOKENS.get(text) or re.escape(text[-1])

    return re.sub(r"\*\*/?|\{[^{}]*\}|\[[^\[\]]+\]|\\.|.", token, glob)
