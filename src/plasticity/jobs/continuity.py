"""Writes each project's `context.md`: what its last session touched, all of it computed."""

import json
import os
import re
import shutil
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from plasticity.domain.events import Call
from plasticity.domain.session import Project
from plasticity.domain.settings import LearnSettings, SessionSettings
from plasticity.hosts import transcripts
from plasticity.learn import errors
from plasticity.learn.projects import is_excluded, project_of
from plasticity.runtime.action import CHANGE
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.redact import excerpt
from plasticity.store import DAY, Store, files

_FILES_SHOWN = 10
_NAME_LIMIT = 100
_HEAD = re.compile(r"---\nformat: 1\nsession: (.*)\nended: (\d+)\n---\n")


def context_path(store: Store, project: str) -> Path:
    """In the state folder, so that no synced file can put words in front of the model."""
    return store.paths.state / "projects" / project / "context.md"


def after_session(store: Store, transcript: Path) -> None:
    subagents = transcripts.host_of(transcript).transcripts.subagents_of(transcript)
    _write(store, [transcript, *subagents])


def after_sweep(store: Store, sessions: Collection[str]) -> None:
    """For the sessions whose end the hook never saw, and the offers that they left behind."""
    for path in store.paths.state.glob("offers/*"):
        if path.stat().st_mtime < store.now() - DAY:
            path.unlink(missing_ok=True)
    if not sessions:
        return
    present = {project.id for project in store.sessions.projects() if os.path.isdir(project.folder)}
    by_end = sorted(store.sessions.all(), key=lambda session: session.ended)
    latest = {session.project: session for session in by_end if session.id in sessions}
    for project in latest.keys() & present:
        paths = [transcript.path for transcript in store.sessions.transcripts(latest[project].id)]
        _write(store, sorted(paths, key=transcripts.is_subagent))


def forget(store: Store, sessions: Collection[str]) -> None:
    names = set(map(safe_name, sessions))
    for path in store.paths.state.glob("projects/*/context.md"):
        if (head := _HEAD.match(_read(path))) and head[1] in names:
            shutil.rmtree(path.parent)
    for path in store.paths.state.glob("offers/*"):
        if path.stem in names:
            path.unlink(missing_ok=True)


def _write(store: Store, paths: Sequence[Path]) -> None:
    """The first of `paths` is the session's own."""
    if not store.config[SessionSettings].continuity:
        return
    readers = [transcripts.read(path) for path in paths if path.is_file()]
    touched, gotchas, calls = dict[str, float](), set[str](), 0
    for call in (event for reader in readers for event in reader if isinstance(event, Call)):
        calls += 1
        if call.kind == CHANGE and call.path and call.answered and not call.is_error:
            touched[call.path] = call.at
        elif (line := errors.error_line(call)) and errors.is_trap(call, line):
            gotchas.add(errors.signature(line))
    if not calls:
        return
    main = readers[0]
    project = project_of(main.folder, store)
    excluded = is_excluded(project, main.folder, store.config[LearnSettings].exclude)
    if project.id == GLOBAL or excluded or store.sessions.is_forgotten(main.session):
        return
    path, ended = context_path(store, project.id), int(main.ended)
    before = _read(path)
    head = _HEAD.match(before)
    if head and int(head[2]) > ended:
        return
    newest = sorted(touched, key=lambda name: -touched[name])
    body = _body(project, ended, [_relative(n, main.folder, project) for n in newest], len(gotchas))
    text = f"---\nformat: 1\nsession: {safe_name(main.session)}\nended: {ended}\n---\n{body}"
    if text != before:
        files.private_folder(path.parent)
        files.replace(path, text)
        if touched or gotchas:
            files.replace(path.with_name("unread"), main.session)
        else:  # There is nothing that the next session could use.
            path.with_name("unread").unlink(missing_ok=True)


def _body(project: Project, ended: int, touched: list[str], gotchas: int) -> str:
    shown = [name for name in map(_as_data, touched[:_FILES_SHOWN]) if name]
    more = [f"and {len(touched) - len(shown)} more"] if len(touched) > len(shown) else []
    return (
        f"Project: {_as_data(project.name) or project.id}\n"
        f"Date: {time.strftime('%Y-%m-%d', time.localtime(ended))}\n"
        f"Files touched: {', '.join(shown + more) or 'none'}\n"
        f"Gotchas: {gotchas}\n"
    )


def _relative(path: str, folder: str, project: Project) -> str:
    root = next((r for r in (project.folder, folder) if Path(path).is_relative_to(r)), None)
    return Path(path).relative_to(root).as_posix() if root else Path(path).name


def _as_data(name: str) -> str:
    """Nobody approved a file's name, so one that reads as a sentence is left out."""
    spaced = re.sub(r"[-_.]", " ", name)
    if name.count(" ") > 3 or untrusted.refusal(name) or untrusted.refusal(spaced):
        return ""
    return json.dumps(excerpt(name, _NAME_LIMIT).replace("`", "'"), ensure_ascii=False)


def _read(path: Path) -> str:
    return (files.read_bytes(path) or b"").decode(errors="replace")
