"""Reads a repository's team learnings, and makes the proposals that they call for."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import Proposal, ProposalData
from plasticity.domain.session import Project
from plasticity.runtime import checkouts
from plasticity.safety import untrusted
from plasticity.store import changes, learning_file
from plasticity.text.front_matter import SIZE_LIMIT

SOURCE = "team"
SHARED = "team-share"
"""The source of the proposal by which the owner wrote a team file."""
FILE_LIMIT = 500


class RemovalData(ProposalData, frozen=True):
    approved: str
    """The text that was in force when the team removed it."""


class ShareData(ProposalData, frozen=True):
    project: str
    file: str


@dataclass(frozen=True)
class TeamFile:
    path: Path
    source: str
    learning: Learning
    """Only its `portable` part."""
    modified: int
    hash: str

    def says(self, learning: Learning) -> bool:
        return learning.text == self.learning.text and content_hash(learning) == self.hash


@dataclass
class TeamFolder:
    files: list[TeamFile] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)


def portable(learning: Learning) -> Learning:
    """Without what is particular to one person. A repository cannot choose a scope."""
    private = dict.fromkeys(("absorbed_by", "origin_id", "source_agent", "feedback_target"), "")
    return replace(learning, scope="", meta={}, **private)


def content_hash(learning: Learning) -> str:
    """Covers all that a team file can put in force, so a checkout's line ends do not count."""
    return sha256(learning_file.render(portable(learning)))[:16]


def read_folder(folder: Path) -> TeamFolder:
    found = TeamFolder()
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    paths = [path for path in paths if checkouts.is_learning(path.name)]
    if len(paths) > FILE_LIMIT:
        found.problems = dict.fromkeys(paths, f"the folder has more than {FILE_LIMIT} learnings")
        return found
    for path in paths:
        try:
            found.files.append(_read(path))
        except (PlasticityError, OSError) as error:
            found.problems[path] = str(error).rstrip(".")
    return found


def _read(path: Path) -> TeamFile:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > SIZE_LIMIT:
        raise PlasticityError("it is not a plain file of at most 64 KiB")
    try:
        source = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise PlasticityError("it is not UTF-8; save it as UTF-8") from None
    learning = learning_file.parse(path.stem, source)
    if refused := untrusted.refusal(learning.text):
        raise PlasticityError(refused)
    return TeamFile(
        path, source, portable(learning), path.stat().st_mtime_ns, content_hash(learning)
    )


def propose_file(file: TeamFile, project: Project, current: Approved | None) -> Proposal:
    """Adds the file's learning for this project alone, or replaces `current` with it."""
    link = {"team": file.path.name, "team_hash": file.hash}
    learning = replace(file.learning, scope=project.id, meta=link)
    if current:
        change = changes.replacing(current, changes.renamed(learning, current.learning.id))
    else:
        change = changes.adding(learning)
    locked, where = untrusted.harm(learning.text), f"{checkouts.FOLDER}/{file.path.name}"
    return Proposal(
        id=change.id,
        key=f"{key_of(project, file.path.name)}:{file.hash}:{'edit' if current else 'add'}",
        kind="edit" if current else "add",
        source=SOURCE,
        text=learning.text,
        changes=(change,),
        learnings=(change.id,) if current else (),
        theme=f"From your team in {project.name}",
        advice="reject" if locked else "ask",
        reason=f"{where} {'has changed' if current else 'is new'} in the repository.",
        confidence=confidence.MODERATE,
        locked=locked,
    )


def propose_retirement(project: Project, name: str, current: Approved) -> Proposal:
    return Proposal(
        id=current.learning.id,
        key=f"{key_of(project, name)}:removed",
        kind="retire",
        source=SOURCE,
        text=current.learning.text,
        changes=(changes.retiring(current),),
        learnings=(current.learning.id,),
        theme=f"From your team in {project.name}",
        reason=f"{checkouts.FOLDER}/{name} is no longer in the repository.",
        confidence=current.confidence,
        data=RemovalData(current.source).stored(),
    )


def key_of(project: Project, name: str) -> str:
    return f"{SOURCE}:{project.id}:{name}"
