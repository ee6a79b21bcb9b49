"""Retires other learning tools: takes their hooks out, and moves their files to an archive.

It also names the Syncthing and git ignore rules that would keep that from other machines.
"""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from plasticity import hosts
from plasticity.domain import PlasticityError, unique
from plasticity.domain.proposal import Move, Proposal, Swap
from plasticity.features.interchange import discovery
from plasticity.features.interchange.discovery import ToolPath
from plasticity.features.interchange.importing import Imported, import_paths
from plasticity.hosts.settings_file import SettingsFile
from plasticity.learn import owner
from plasticity.learn.projects import project_of
from plasticity.review.apply import Outcome, apply
from plasticity.store import Store, files

_LOOKED_AT = 5000  # Entries of one folder.
_PREFIX = re.compile(r"(?:!|\(\?[di]\))*")
_TOKENS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
ELSEWHERE = "plasticity migrate --retire"
"""What to run on each machine that keeps its own copy."""


class Ignored(NamedTuple):
    file: Path
    line: int
    rule: str
    path: Path


class _Rule(NamedTuple):
    origin: tuple[Path, int, str]
    """Its file, line and text."""
    regex: re.Pattern[str]
    includes: bool


def ignoring(paths: Iterable[Path], git_folder: Path) -> list[Ignored]:
    """Each rule that ignores one of `paths` or something in it.

    Git's rules count only for `git_folder`, where a repository is a way to sync dotfiles.
    """
    found: dict[Ignored, None] = {}
    for path in paths:
        inside = [path, *islice(path.rglob("*"), _LOOKED_AT)] if path.is_dir() else [path]
        for root, rules in _rule_sets(path, path.is_relative_to(git_folder)):
            for entry in inside:
                name = entry.relative_to(root).as_posix()
                rule = next((rule for rule in rules if rule.regex.match(name)), None)
                if rule and not rule.includes:
                    found[Ignored(*rule.origin, path)] = None
    return list(found)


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
            with suppress(re.error):  # A range such as [z-a], which matches nothing.
                yield _Rule((file, number, line), re.compile(regex, flags), "!" in prefix)


def _regex(glob: str) -> str:
    def token(found: re.Match[str]) -> str:
        text = found[0]
        if len(text) > 1 and text[0] == "{":
            return f"(?:{'|'.join(map(_regex, text[1:-1].split(',')))})"
        if len(text) > 1 and text[0] == "[":
            return text.replace("[!", "[^", 1)
        return _TOKENS.get(text) or re.escape(text[-1])

    return re.sub(r"\*\*/?|\{[^{}]*\}|\[[^\[\]]+\]|\\.|.", token, glob)


@dataclass(frozen=True)
class HookRemoval:
    path: Path
    before: bytes
    after: bytes
    hooks: list[discovery.OldHook]
    plugins: list[str]


@dataclass(frozen=True)
class RetirePlan:
    archive: Path
    edits: list[HookRemoval]
    moves: list[ToolPath]
    ignored: list[Ignored]

    def summary(self) -> dict[str, Any]:
        return {
            "archive": self.archive,
            "hooks": [{"file": e.path, **hook._asdict()} for e in self.edits for hook in e.hooks],
            "plugins": [{"file": e.path, "name": name} for e in self.edits for name in e.plugins],
            "moves": [move._asdict() for move in self.moves],
            "ignored": [rule._asdict() for rule in self.ignored],
            "elsewhere": ELSEWHERE,
        }


def import_learned(store: Store, folders: list[Path], here: str) -> tuple[list[ToolPath], Imported]:
    found = discovery.learned(store, folders)
    paths, owners = [path for _, path in found], discovery.moved_memory(store, folders)
    return found, import_paths(store, paths, project_of(here), local=True, owners=owners)


def plan(store: Store, folders: list[Path]) -> RetirePlan:
    """`folders` are the Claude folders to look in. Nothing is written."""
    learned = [e for e in discovery.learned(store, folders) if e.tool != discovery.AUTO_MEMORY]
    found = {item.path: item for item in (*discovery.installed(folders), *learned)}
    host_folder = hosts.DEFAULT.folder(store.paths)
    ours = (store.paths.home, store.paths.state, host_folder)
    moves = [
        item
        for path, item in sorted(found.items())
        if found.keys().isdisjoint(path.parents) and not any(p.is_relative_to(path) for p in ours)
    ]
    moves = list({e.path.parent.resolve() / e.path.name: e for e in moves}.values())
    settings = (f / name for f in folders for name in ("settings.json", "settings.local.json"))
    edits = list(filter(None, map(_edit, {path.resolve(): path for path in settings}.values())))
    # In the state folder, because observation logs hold secrets and must not be synced.
    archives = store.paths.state / "retired"
    today = time.strftime("%Y-%m-%d", time.localtime(store.now()))
    archive = archives / unique(today, {path.name for path in archives.glob("*")})
    touched = [*(edit.path for edit in edits), *(move.path for move in moves)]
    return RetirePlan(archive, edits, moves, ignoring(touched, host_folder))


def retire(store: Store, shown: RetirePlan, channel: str) -> Outcome:
    """Only call this with a plan that the owner has just seen and approved."""
    # Moving the scripts while their hooks stay would break every tool call.
    for edit in shown.edits:
        if files.read_bytes(edit.path) != edit.before:
            raise PlasticityError(
                f"{edit.path} has just changed. Nothing was moved; run this again."
            )
    files.private_folder(shown.archive)
    changes: list[Swap | Move] = []
    for edit in shown.edits:
        old = _archived(store, shown, edit.path)
        new = old.with_name(f"{old.name}.new")
        files.replace(old, edit.before)
        files.replace(new, edit.after)
        changes.append(Swap(path=str(edit.path), old=str(old), new=str(new)))
    for _, path in shown.moves:
        changes.append(Move(path=str(path), to=str(_archived(store, shown, path))))
    # One proposal each, so that a file that cannot come back does not hold up the others.
    return apply(store, [_proposal(store, change) for change in changes], channel)


def _edit(path: Path) -> HookRemoval | None:
    settings = SettingsFile(path)
    hooks, plugins = discovery.old_hooks(settings.data), discovery.old_plugins(settings.data)
    if not settings.original or not (hooks or plugins):
        return None
    settings.data = discovery.without_old_tools(settings.data)
    return HookRemoval(path, settings.original, settings.render(), hooks, plugins)


def _archived(store: Store, shown: RetirePlan, path: Path) -> Path:
    if path.is_relative_to(store.paths.user):
        return shown.archive / "home" / path.relative_to(store.paths.user)
    return shown.archive.joinpath("elsewhere", path.drive.strip(":\\"), *path.parts[1:])


def _proposal(store: Store, change: Swap | Move) -> Proposal:
    name = change.path.replace(f"{store.paths.user}{os.sep}", f"~{os.sep}", 1)
    return Proposal(
        id=name,
        key=f"{owner.SOURCE}:retire-tool:{change.path}",
        kind="retire" if isinstance(change, Move) else "edit",
        source=owner.SOURCE,
        text=f"Retire another tool's part in {name}.",
        changes=(change,),
    )
