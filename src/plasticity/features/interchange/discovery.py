"""Finds other learning tools on this machine: what they learned, and what they installed."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from plasticity.features.interchange.old_hooks import tool_of
from plasticity.features.interchange.registry import listed_in
from plasticity.hosts.claude.folders import folder_named
from plasticity.store.store import Store

AUTO_MEMORY = "Claude Code's auto memory"

_DATA = {
    "homunculus": "ECC or Homunculus",
    "cortex/instincts": "fs-cortex",
    "cortex/projects/*/instincts": "fs-cortex",
    "skills/_instincts-index.json": "Sinapsis",
    "skills/_passive-rules.json": "Sinapsis",
    "skills/_instinct-proposals.json": "Sinapsis",
    "skills/learned": "learned notes",
    "learnings-queue.json": "claude-reflect",
    "projects/*/learnings-queue.json": "claude-reflect",
    "hookify.*.local.md": "hookify",
    "projects/*/memory": AUTO_MEMORY,
}
_INSTALLED = ("commands/*", "agents/*", "skills/*", "hooks/*")
_THEIR_NAMES = re.compile(r"instinct-\w+|passive-status|skip-reflect|reflect-skills|view-queue")
# Names that anyone might choose. Such a file must also speak of the tool's own things.
_COMMON_NAMES = re.compile(
    r"evolve|promote|projects|prune|dream|learn(?:-eval)?|reflect|observer?|analy[sz]e-\w+|"
    r"skill-create|system-status|downvote|eod|cortex(?:-\w+)?|cx(?:-\w+)?|session-memory|"
    r"feedback-report|learning-engine|ingest-sessions"
)
_THEIR_WORDS = re.compile(r"(?i)\binstincts?\b|skills/learned|learnings-queue|\.claude/cortex")
_THEIR_PROGRAMS = re.compile(r"instinct-cli\.py|_instincts-index\.json|_passive-rules\.json")
_OUR_STAMP = "Installed by Plasticity"


class Found(NamedTuple):
    tool: str
    path: Path


def claude_folders(store: Store, here: str) -> list[Path]:
    """The user's, and that of each project that we, Claude Code or another tool has seen."""
    paths = store.paths
    roots = [*_roots(paths.user), paths.claude / "homunculus"]
    projects = [here, *(each.folder for each in store.sessions.projects())]
    projects += [each.folder for root in roots for each in listed_in(root).values()]
    projects += [folder_named(each.name) for each in sorted(paths.transcripts.glob("*"))]
    # With CLAUDE_CONFIG_DIR set, `~/.claude` belongs to another profile.
    local = [Path(each, ".claude") for each in projects if each and Path(each) != paths.user]
    return [each for each in dict.fromkeys([paths.claude, *local]) if os.path.isdir(each)]


def learned(store: Store, folders: Iterable[Path]) -> list[Found]:
    """The files and folders that hold instincts, drafts and notes."""
    found = [Found(_DATA["homunculus"], root) for root in _roots(store.paths.user) if root.is_dir()]
    for folder in folders:
        for pattern, tool in _DATA.items():
            found += [Found(tool, path) for path in sorted(folder.glob(pattern)) if path.exists()]
    return list({each.path: each for each in found}.values())


def installed(folders: Iterable[Path]) -> Iterator[Found]:
    """The commands, agents, skills and scripts of those tools."""
    for folder in folders:
        if (folder / "cortex/instincts").is_dir():
            yield Found("fs-cortex", folder / "cortex")
        for path in (path for pattern in _INSTALLED for path in sorted(folder.glob(pattern))):
            if tool := _installer_of(path):
                yield Found(tool, path)


def _roots(user: Path) -> list[Path]:
    data = os.environ.get("XDG_DATA_HOME")
    roots = [
        os.environ.get("CLV2_HOMUNCULUS_DIR"),
        data and Path(data, "ecc-homunculus"),
        user / ".local/share/ecc-homunculus",
        user / ".claude/homunculus",
    ]
    # A variable that names the home folder itself must not get all of it read, or moved.
    found = (Path(root).expanduser().absolute() for root in roots if root)
    return [root for root in found if not (user / ".claude").is_relative_to(root)]


def _installer_of(path: Path) -> str:
    main = path / "SKILL.md" if path.is_dir() else path
    text = ""
    if os.path.isfile(main) and os.access(main, os.R_OK):
        with main.open(encoding="utf-8", errors="replace") as file:
            text = file.read(100_000)
    if _OUR_STAMP in text:
        return ""
    name = path.stem.lower()
    if tool := tool_of(f"/{path.parent.name}/{path.name}/"):
        return tool
    common = _COMMON_NAMES.fullmatch(name) and (_THEIR_WORDS.search(text) or tool_of(text))
    if common or _THEIR_NAMES.fullmatch(name) or _THEIR_PROGRAMS.search(text):
        return tool_of(text) or "an instinct tool"
    return ""
