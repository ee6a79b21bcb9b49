"""Writes a learning into a repository for its team, and checks that folder for their CI."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import budget
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import FileChange, Proposal
from plasticity.features.team.proposals import (
    SHARED,
    ShareData,
    portable,
    read_folder,
)
from plasticity.hosts import DEFAULT
from plasticity.learn.projects import project_of
from plasticity.rules import patterns
from plasticity.runtime import checkouts
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import privacy, untrusted
from plasticity.store import files, learning_file
from plasticity.store.store import Store


@dataclass(frozen=True)
class FolderReport:
    learnings: int
    problems: list[str]
    """Each names its file."""


def share_with_team(store: Store, name: str, folder: str, allow: Collection[str] = ()) -> Proposal:
    """The change that writes learning `name` into the checkout that holds `folder`.

    `allow` holds the kinds of private detail that the owner lets the team see.
    """
    learning, project = store.learnings.get(name).learning, project_of(folder)
    root = checkouts.root_of(folder)
    if not root:
        raise PlasticityError("This folder is not in a git repository. Run this inside one.")
    if learning.scope not in (project.id, GLOBAL):
        owner = store.sessions.project_names().get(learning.scope, learning.scope)
        raise PlasticityError(f"{name} belongs to the project {owner}. Run this in its repository.")
    file = str(learning.meta.get("team") or f"{learning.id}.md")
    path = Path(root, checkouts.FOLDER, Path(file).name)
    if not path.resolve().is_relative_to(Path(root).resolve()):
        raise PlasticityError(f"{path} is a link out of the repository. Remove the link first.")
    if path.parent.resolve() == store.paths.home.resolve():
        raise PlasticityError(f"{path.parent} is your own Plasticity folder. Use `share --to`.")
    source = learning_file.render(portable(learning))
    private = [detail for detail in privacy.check(source) if detail.kind not in allow]
    if problem := _problem(learning, private):
        raise PlasticityError(f"{name} was not shared: {problem}. Fix it: plasticity edit {name}")
    checkouts.write_note(str(store.paths.state), root)
    content = files.read_bytes(path)
    before = None if content is None else sha256(content)
    return Proposal(
        id=learning.id,
        key=f"{SHARED}:{project.id}:{path.name}",
        kind="share",
        source=SHARED,
        text=learning.text,
        changes=(FileChange(path=str(path), before=before, after=source),),
        learnings=(learning.id,),
        advice="approve",
        reason="Commit the file afterwards. Each teammate who pulls it is asked to approve it.",
        data=ShareData(project.id, path.name).stored(),
    )


def check_folder(folder: Path) -> FolderReport:
    """`folder` is a team folder, or the top of a checkout."""
    folder = _team_folder(folder.absolute())
    found = read_folder(folder)
    problems, names = dict(found.problems), set[str]()
    for path in folder.glob("[!.]*/**/*.md"):
        problems[path] = f"files in subfolders are not read; move it to {folder}"
    for file in found.files:
        # A team may well name its own hosts, so only what is never right fails its CI.
        secrets = [detail for detail in privacy.check(file.source) if detail.kind == privacy.SECRET]
        problem = untrusted.harm(file.learning.text) or _problem(file.learning, secrets)
        if file.path.name.casefold() in names:
            problem = "another file's name differs only in letter case"
        names.add(file.path.name.casefold())
        if problem:
            problems[file.path] = problem
    used = budget.used(replace(file.learning, scope=GLOBAL) for file in found.files)
    if used > budget.LIMIT:
        problems[folder] = f"always-on learnings take {used:,} of {budget.LIMIT:,} characters"
    return FolderReport(
        len(found.files), [f"{path}: {why}." for path, why in sorted(problems.items())]
    )


def _team_folder(folder: Path) -> Path:
    """A repository with no team folder yet has nothing wrong with it."""
    if not folder.is_dir():
        raise PlasticityError(f"{folder} is not a folder. Give a repository or its team folder.")
    if folder.name == DEFAULT.local_folder:
        return folder.parent / checkouts.FOLDER
    if (folder / checkouts.FOLDER).is_dir() or (folder / ".git").exists():
        return folder / checkouts.FOLDER
    return folder


def _problem(learning: Learning, private: list[privacy.Finding]) -> str:
    if private:
        return "; ".join(map(str, private))
    if learning.only.machine:
        return "`only: {machine}` names one person's machine"
    for pattern in learning.when.pattern:
        if reason := patterns.problem(pattern):
            return f"the pattern {pattern!r} is refused: {reason}"
    return untrusted.refusal(learning.text)
