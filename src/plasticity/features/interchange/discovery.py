"""Finds other learning tools on this machine: their data, files, hooks and plugins."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from plasticity import hosts
from plasticity.domain import PlasticityError, sha256
from plasticity.domain.paths import Paths
from plasticity.domain.session import Project
from plasticity.features.interchange.foreign import Foreign
from plasticity.features.interchange.formats import bullets
from plasticity.features.interchange.formats.record import Fields
from plasticity.features.interchange.reading import SIZE_LIMIT
from plasticity.hosts.claude.layout import folder_named
from plasticity.hosts.settings_file import SettingsFile, command_of, filtered
from plasticity.learn.projects import NO_PROJECT, project_of
from plasticity.runtime.project import digest, normalize_origin
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Store

_ADDRESS = re.compile(r"(\w[\w-]*\.[^/]+/)?(\w[^/]*/.+)")  # Without a host, GitHub is meant.
_HEX_ID = re.compile(r"[0-9a-f]{12}(?:[0-9a-f]{4})?")


class ProjectFinder:
    def __init__(
        self, paths: Paths, known: Iterable[Project], here: Project, owners: Mapping[Path, str]
    ) -> None:
        """`owners` has the project's folder for each folder of notes that is one project's."""
        self._paths, self._here, self._owners = paths, here, owners
        self._known = [project for project in (*known, here) if project.id != GLOBAL]
        self._by_id = {name: project for project in self._known for name in foreign_ids(project)}
        self.notes: dict[str, None] = {}
        """What had to be assumed, in order and without repeats."""
        self._listed = cache(listed_in)
        self._at = cache(self._project_at)
        self._repository = cache(self._repository_of)

    def place(self, path: Path, found: Foreign) -> Project:
        """The record's project. One that cannot be found here is kept, and never made global."""
        if found.scope in (GLOBAL, "user", "universal"):
            return NO_PROJECT
        if found.project_folder:
            return self._at(found.project_folder)
        if owner := next(filter(None, map(self._owners.get, path.parents)), ""):
            return self._at(owner)
        filed = next((p.name for p in path.parents[:4] if p.parent.name == "projects"), "")
        name = found.project_id or (filed if _HEX_ID.fullmatch(filed) else "")
        if name and name != GLOBAL:
            return self._by_foreign_id(path, name, found)
        if filed and found.format in ("memory note", "claude-reflect"):
            return self._at(folder_named(filed) or filed)
        holder = self._repository(path.parent)
        if holder and (found.format == bullets.FORMAT or ".claude" in path.parts):
            return holder
        if address := _ADDRESS.fullmatch(normalize_origin(found.repository)):
            return self._by_origin(f"{address[1] or 'github.com/'}{address[2]}")
        if found.scope != "project" and not found.project_name:
            return NO_PROJECT
        named = self._named(found.project_name) or holder
        if named or found.project_name:
            return named or self._unknown(found.project_name, found.project_name)
        if self._here.id == GLOBAL:
            return self._unknown(str(path.parent), path.parent.name)
        self.notes["Records for an unnamed project were given to the current one."] = None
        return self._here

    def _by_foreign_id(self, path: Path, name: str, found: Foreign) -> Project:
        for folder in path.parents[:6]:
            if listed := self._listed(folder).get(name):
                return listed
        holder = self._repository(path.parent)
        known = self._by_id.get(name) or (holder if ".claude" in path.parts else None)
        known = known or self._named(found.project_name)
        return known or self._unknown(name, found.project_name or name)

    def _by_origin(self, origin: str) -> Project:
        if known := self._by_id.get(digest(origin)):
            return known
        name = origin.rpartition("/")[2]
        note = (
            f"Records that describe the repository {name} apply only in a clone of it. To use "
            "them elsewhere, import them again with --scope."
        )
        self.notes[note] = None
        return Project(id=digest(origin), name=name, origin=origin)

    def not_found(self, name: str) -> None:
        note = (
            f"The project {name} was not found on this machine, so its items may never be "
            "delivered. To choose their project, import them again with --scope."
        )
        self.notes[note] = None

    def _unknown(self, identity: str, name: str) -> Project:
        self.not_found(name)
        return Project(
            id=identity[:12] if _HEX_ID.fullmatch(identity) else digest(identity), name=name
        )

    def _named(self, name: str) -> Project | None:
        same = {p.id: p for p in self._known if p.name.casefold() == name.casefold()}
        return same.popitem()[1] if len(same) == 1 else None

    def _project_at(self, folder: str) -> Project:
        return next((p for p in self._known if p.folder == folder), None) or project_of(folder)

    def _repository_of(self, folder: Path) -> Project | None:
        """A home or Claude folder under git holds dotfiles, and is no project."""
        project, own = project_of(str(folder)), hosts.DEFAULT.folder(self._paths)
        dotfiles = folder.is_relative_to(own) or project.folder == str(self._paths.user)
        return None if dotfiles or project.id == GLOBAL else project


def listed_in(folder: Path) -> dict[str, Project]:
    """The projects in a folder's `projects.json`, by the other tool's ids."""
    path = folder / "projects.json"
    try:
        small = path.is_file() and path.stat().st_size <= SIZE_LIMIT
        listed = json.loads(path.read_bytes()) if small else None
    except (OSError, ValueError, RecursionError):
        return {}  # Each of its records then says that its project was not found.
    rows = listed.items() if isinstance(listed, dict) else ()
    found = {name.lower(): _registered(Fields(row)) for name, row in rows if isinstance(row, dict)}
    return {name: project for name, project in found.items() if project}


def foreign_ids(project: Project) -> Iterator[str]:
    """The ids that other tools give this project."""
    host, _, rest = project.origin.partition("/")
    urls = (f"https://{host}/{rest}", f"git@{host}:{rest}", f"ssh://git@{host}/{rest}")
    yield project.id
    if project.origin:
        yield from (digest(url + ending) for url in urls for ending in ("", ".git"))
    if project.folder:
        yield from (digest(project.folder), sha256(project.folder + "\n")[:16])


def _registered(get: Fields) -> Project | None:
    root, origin = get("root"), normalize_origin(get("remote"))
    local = project_of(root)
    if local.id != GLOBAL and (local.origin or not origin):
        return local
    if not root and not origin:
        return None
    name = get("name") or origin.rpartition("/")[2] or os.path.basename(root)
    return Project(id=digest(origin or root), name=name, folder=root, origin=origin)


AUTO_MEMORY = "Claude Code's auto memory"
_MEMORY_SETTING = "autoMemoryDirectory"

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
# Only names that belong to one tool: retiring a hook that the owner wrote would be worse than
# missing one.
_MARKS = {
    "Sinapsis": r"sinapsis|[\\/]_(?:instinct-activator|passive-activator|session-learner|"
    r"project-context)\.",
    "ECC": r"continuous-learning|ecc-homunculus|instinct-cli|observe-runner|evaluate-session\.",
    "Homunculus": r"homunculus",
    "Salesforce learning engine": r"(?:sf|salesforce)-learning",
    "claude-reflect": r"claude-reflect|capture_learning\.|check_learnings\.",
    "hookify": r"hookify",
    "fs-cortex": r"fs-cortex|[\\/](?:hooks|\.claude)[\\/]cortex[\\/]",
}


class ToolPath(NamedTuple):
    tool: str
    path: Path


def host_folders(store: Store, here: str) -> list[Path]:
    """The user's, and that of each project that we, Claude Code or another tool has seen."""
    paths, own = store.paths, hosts.DEFAULT.folder(store.paths)
    roots = [*_roots(paths.user), own / "homunculus"]
    projects = [project_of(here).folder or here, *(p.folder for p in store.sessions.projects())]
    projects += [project.folder for root in roots for project in listed_in(root).values()]
    transcripts = hosts.DEFAULT.transcript_folder(paths)
    projects += [folder_named(path.name) for path in sorted(transcripts.glob("*"))]
    # With CLAUDE_CONFIG_DIR set, `~/.claude` belongs to another profile.
    local = [Path(f, ".claude") for f in projects if f and Path(f) != paths.user]
    return [folder for folder in dict.fromkeys([own, *local]) if os.path.isdir(folder)]


def learned(store: Store, folders: list[Path]) -> list[ToolPath]:
    """The files and folders that hold instincts, drafts and notes."""
    found = {root: _DATA["homunculus"] for root in _roots(store.paths.user) if root.is_dir()}
    for folder in folders:
        for pattern, tool in _DATA.items():
            found |= {path: tool for path in sorted(folder.glob(pattern)) if path.exists()}
    found |= dict.fromkeys(moved_memory(store, folders), AUTO_MEMORY)
    return [ToolPath(tool, path) for path, tool in found.items()]


def moved_memory(store: Store, folders: Iterable[Path]) -> dict[Path, str]:
    """Each `autoMemoryDirectory`, with the folder of its project if only one uses it.

    Like Claude Code, it passes over a project's checked-in settings, which anyone may write.
    """
    own, found = hosts.DEFAULT.folder(store.paths), dict[Path, str]()
    for folder in folders:
        file = folder / ("settings.json" if folder == own else "settings.local.json")
        with suppress(PlasticityError, OSError):
            named = Path(os.path.expanduser(str(SettingsFile(file).data.get(_MEMORY_SETTING))))
            if named.is_absolute() and named.is_dir() and not own.is_relative_to(named):
                found[named] = "" if folder == own or named in found else str(folder.parent)
    return found


def installed(folders: Iterable[Path]) -> Iterator[ToolPath]:
    """The commands, agents, skills and scripts of those tools."""
    for folder in folders:
        if (folder / "cortex/instincts").is_dir():
            yield ToolPath("fs-cortex", folder / "cortex")
        for path in (path for pattern in _INSTALLED for path in sorted(folder.glob(pattern))):
            if tool := _installer_of(path):
                yield ToolPath(tool, path)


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


class OldHook(NamedTuple):
    tool: str
    event: str
    command: str


def tool_of(text: str) -> str:
    """The learning tool that a command, a name or a file's text refers to, if any."""
    return next((tool for tool, mark in _MARKS.items() if re.search(mark, text, re.I)), "")


def old_hooks(settings: Mapping[str, Any]) -> list[OldHook]:
    return [
        OldHook(tool_of(command_of(handler)), event, command_of(handler))
        for event, groups in filtered(settings.get("hooks", {}), _is_old, passing=True).items()
        for group in groups
        for handler in group["hooks"]
    ]


def old_plugins(settings: Mapping[str, Any]) -> list[str]:
    """Enabled plugins that are learning tools. Their hooks are not listed in the settings."""
    plugins = settings.get("enabledPlugins")
    named = plugins.items() if isinstance(plugins, dict) else ()
    return [name for name, enabled in named if enabled and tool_of(name.partition("@")[0])]


def without_old_tools(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with those hooks removed and those plugins switched off."""
    result = dict(settings)
    if plugins := old_plugins(settings):
        result["enabledPlugins"] = {**settings["enabledPlugins"], **dict.fromkeys(plugins, False)}
    if old_hooks(settings):
        result["hooks"] = filtered(settings["hooks"], _is_old, passing=False)
    return result


def _is_old(handler: object) -> bool:
    return bool(tool_of(command_of(handler)))
