"""Keeps the queue in step with the team learnings in the owner's checkouts."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain.learning import Approved
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.domain.session import Project
from plasticity.features import Feature
from plasticity.features.team.proposals import (
    SHARED,
    SOURCE,
    RemovalData,
    ShareData,
    TeamFile,
    TeamFolder,
    key_of,
    propose_file,
    propose_retirement,
    read_folder,
)
from plasticity.learn.projects import project_of
from plasticity.review.apply import FROM_HUB, apply_preapproved, writing
from plasticity.runtime import checkouts
from plasticity.store import Store, files, learning_file

CHANNEL = "team"


def follow_teams(store: Store) -> list[str]:
    """Propose what is new or changed, retire what was removed, and name the unreadable files."""
    with writing(store):
        follower = _Follower(store)
        for project, folders in _folders(store):
            follower.follow(project, [read_folder(folder) for folder in folders])
        follower.finish()
    return follower.problems


def _folders(store: Store) -> list[tuple[Project, list[Path]]]:
    """Each project with its checkouts' team folders. A checkout that is gone is ignored."""
    state = store.paths.state
    for project in store.sessions.projects():
        if project.folder and os.path.isdir(project.folder):
            checkouts.remember(str(state), project.folder)
    projects, folders = {}, defaultdict(list)
    for note in sorted(state.glob(f"{checkouts.NOTES}/*")):
        root = note.read_text(encoding="utf-8", errors="surrogateescape").partition("\n")[0]
        folder = Path(root, checkouts.FOLDER)
        is_checkout = root and os.path.exists(f"{root}/.git")
        if is_checkout and folder.resolve() != store.paths.home.resolve():
            project = project_of(root, store)
            projects[project.id] = project
            folders[project.id].append(folder)
    return [(project, folders[project.id]) for project in projects.values()]


class _Follower:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known = {proposal.key: proposal for proposal in store.proposals.of_source(SOURCE)}
        self._offers: list[Proposal] = []
        self._preapproved: list[Proposal] = []
        self._decided: set[str] = set()
        self.problems: list[str] = []

    @cached_property
    def _approved(self) -> list[Approved]:
        return self._store.learnings.all()

    def follow(self, project: Project, folders: list[TeamFolder]) -> None:
        self._store.sessions.add_project(project)
        own = [approved for approved in self._approved if approved.learning.scope == project.id]
        taken = {a.learning.team_file: a for a in own if a.learning.team_file}
        linked = self._shared(project) | taken
        every = sorted((f for folder in folders for f in folder.files), key=lambda f: f.modified)
        # Where checkouts differ, the one that changed last counts.
        newest = {file.path.name: file for file in every}
        waiting = {
            n for n, file in newest.items() if self._offer_file(project, file, linked.get(n), own)
        }
        self._decided |= {
            checkouts.mark(project.id, file.source)
            for file in every
            if file.path.name not in waiting
        }
        problems = {path: why for folder in folders for path, why in folder.problems.items()}
        self.problems += [f"{path}: {why}." for path, why in problems.items()]
        for name in linked.keys() - newest.keys() - {path.name for path in problems}:
            self._removed(project, name, linked[name], name in taken)

    def finish(self) -> None:
        store = self._store
        apply_preapproved(store, self._preapproved, CHANNEL, "as the team's repository changed")
        with store.db.transaction():
            store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in self._offers})
            store.proposals.offer(self._offers, again=True)
        path, marks = store.paths.state / checkouts.SETTLED, "\n".join(sorted(self._decided))
        if (files.read_bytes(path) or b"") != marks.encode():
            files.replace(path, marks)

    def _shared(self, project: Project) -> dict[str, Approved]:
        """The owner's own learnings, by the team file that each was shared as."""
        shares = self._store.proposals.of_source(SHARED)
        return {
            ShareData.of(proposal).file: found
            for proposal in shares
            if ShareData.of(proposal).project == project.id and proposal.status == "applied"
            if (found := self._store.learnings.find(proposal.learnings[0]))
        }

    def _offer_file(
        self, project: Project, file: TeamFile, current: Approved | None, own: list[Approved]
    ) -> bool:
        """Offer the proposal that `file` calls for, and return whether there is one."""
        if current:
            linked = current.learning
            known = linked.meta.get("team_hash") == file.hash or file.says(linked)
        else:
            known = any(file.says(approved.learning) for approved in own)
            known = known or self._restores(project, file) or self._is_copied(file)
        # A global learning that the owner shared is not narrowed to this project.
        replaced = current if current in own else None
        return not known and self._offer(propose_file(file, project, replaced))

    def _offer(self, proposal: Proposal) -> bool:
        """An addition that was applied, and is not in force, is one that the owner retired."""
        status = self._known[proposal.key].status if proposal.key in self._known else "pending"
        if status == "rejected" or (status == "applied" and proposal.kind == "add"):
            return False
        self._offers.append(proposal)
        return True

    def _removed(self, project: Project, name: str, current: Approved, taken: bool) -> None:
        retirement = propose_retirement(project, name, current)
        if not taken:  # The owner's own, which they shared: it may only be on another branch.
            self._offer(replace(retirement, key=f"{retirement.key}:own"))
        elif current.channel != FROM_HUB:  # The hub retires its own, and the hook holds it back.
            prefix = f"{key_of(project, name)}:"
            self._store.proposals.remove(
                key
                for key, p in self._known.items()
                if key.startswith(prefix) and p.status == "applied"
            )
            self._preapproved.append(retirement)

    def _restores(self, project: Project, file: TeamFile) -> bool:
        """A file that comes back as it was approved, as on a change of branch, needs no asking."""
        gone = self._known.get(f"{key_of(project, file.path.name)}:removed")
        if not gone or self._store.paths.learning(gone.id).exists():
            return False
        source = RemovalData.of(gone).approved
        learning = learning_file.parse(gone.id, source)
        if learning.meta.get("team_hash") != file.hash:
            return False
        change = LearningChange(id=gone.id, before=None, after=source, learning=learning)
        key = propose_file(file, project, None).key
        self._preapproved.append(
            replace(gone, key=key, kind="add", changes=(change,), learnings=())
        )
        self._store.proposals.remove([gone.key])
        return True

    def _is_copied(self, file: TeamFile) -> bool:
        """Another machine's approved copy, which a synced folder brought, is already a proposal."""
        content = files.read_bytes(self._store.paths.learning(file.learning.id)) or b""
        return file.hash.encode() in content


FEATURE = Feature(after_sweep=follow_teams, feed_queue=follow_teams)
