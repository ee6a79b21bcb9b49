"""Strips and checks a learning before it leaves this machine, and proposes to share it."""

import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import FileChange, Proposal
from plasticity.learn import owner
from plasticity.safety import privacy
from plasticity.store import Store, learning_file

_EVIDENCE = re.compile(r"evidence|quote|session|transcript|prompt")


def without_evidence(approved: Approved) -> Approved:
    """The approved bytes stay as they are, unless they hold evidence."""
    learning = approved.learning
    meta = {key: value for key, value in learning.meta.items() if not _EVIDENCE.search(key.lower())}
    if meta == learning.meta:
        return approved
    learning = replace(learning, meta=meta)
    return replace(approved, learning=learning, source=learning_file.render(learning))


def private_parts(
    store: Store, learning: Learning, text: str, allowed: Collection[str] = ()
) -> list[privacy.Finding]:
    """What the privacy check finds in `text`, which is a form of `learning`, or in its id."""
    found = privacy.check(f"{text}\n{learning.id}", (store.machine, *learning.only.machine))
    return [
        finding
        for finding in found
        if finding.kind not in allowed or finding.kind == privacy.SECRET
    ]


def way_out(name: str, found: list[privacy.Finding]) -> str:
    kinds = dict.fromkeys(finding.kind for finding in found)
    allow = " ".join(f"--allow {kind}" for kind in kinds)
    fix = f"Take it out with: plasticity edit {name}"
    return fix if privacy.SECRET in kinds else f"{fix}. If it may be public, add: {allow}"


def share(store: Store, name: str, folder: Path, allowed: Collection[str] = ()) -> Proposal:
    """The change that writes the approved text of `name` into `folder`."""
    approved = without_evidence(store.learnings.get(name))
    if found := private_parts(store, approved.learning, approved.source, allowed):
        lines = "".join(f"\n  {finding}" for finding in found)
        raise PlasticityError(f"{name} was not shared, as it holds:{lines}\n{way_out(name, found)}")
    path = folder.expanduser().resolve() / f"{approved.learning.id}.md"
    if path.parent == store.paths.learnings.resolve() or path.is_symlink():
        raise PlasticityError(f"{path} is the learning's own file, or a link. Give another folder.")
    if path.parent.exists() and not path.parent.is_dir():
        raise PlasticityError(f"{path.parent} is not a folder. Give a folder to --to.")
    return Proposal(
        id=approved.learning.id,
        key=f"{owner.SOURCE}:share:{path}",
        kind="share",
        source=owner.SOURCE,
        text=approved.learning.text,
        changes=(FileChange(path=str(path), before=owner.hash_of(path), after=approved.source),),
        learnings=(approved.learning.id,),
    )
