"""Retires other learning tools: takes their hooks out, and moves their files to an archive."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plasticity import hosts
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import unique
from plasticity.domain.proposal import Move, Proposal, Swap
from plasticity.features.interchange import discovery, ignore_rules
from plasticity.features.interchange.discovery import ToolPath
from plasticity.hosts.claude.settings_file import SettingsFile
from plasticity.learn import owner
from plasticity.review.apply import Outcome, apply
from plasticity.store import files
from plasticity.store.store import Store

ELSEWHERE = "plasticity migrate --retire"
"""What to run on each machine that keeps its own copy."""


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
    ignored: list[ignore_rules.Ignored]

    def summary(self) -> dict[str, Any]:
        return {
            "archive": self.archive,
            "hooks": [{"file": e.path, **hook._asdict()} for e in self.edits for hook in e.hooks],
            "plugins": [{"file": e.path, "name": name} for e in self.edits for name in e.plugins],
            "moves": [move._asdict() for move in self.moves],
            "ignored": [rule._asdict() for rule in self.ignored],
            "elsewhere": ELSEWHERE,
        }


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
    return RetirePlan(archive, edits, moves, ignore_rules.ignoring(touched, host_folder))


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
