"""The forms that a cluster can take, each as its exact changes."""

from collections.abc import Sequence
from pathlib import Path

from plasticity.domain import extension
from plasticity.domain.extension import Form, bullet
from plasticity.domain.ids import sha256, unique
from plasticity.domain.learning import TEXT_LIMIT, Learning
from plasticity.domain.proposal import Change, FileChange
from plasticity.features.skills.clusters import Cluster
from plasticity.features.skills.prose import Prose
from plasticity.learn.queueing import archiving
from plasticity.runtime.rules import GLOBAL
from plasticity.store import amend, changes
from plasticity.store.extensions import Extension
from plasticity.store.store import Store

FORMS = ("skill", "command", "agent", "rule", "enrich", "promote")

_OPENINGS = {
    "skill": "The user approved each of these. Follow those that bear on the task.",
    "command": "Work on this, or on the current changes if it is empty: $ARGUMENTS",
    "agent": "You do the task that you are given, following the points below. The user approved "
    "each of them. Read the code that is involved before you change or judge it.",
}
_CLOSINGS = {
    "skill": "Before you finish, check your work against the points that applied.",
    "command": "Go through the points that apply, then say what you did and what you skipped.",
    "agent": "Report what you did, the files involved, and any point that you could not follow.",
}


def new_file(cluster: Cluster, prose: Prose, form: Form, root: Path) -> tuple[Change, ...]:
    points = [each.text for each in prose.points] or [cluster.idea]
    marks = (f"{n}." if form == "command" else "-" for n in range(1, len(points) + 1))
    listed = "\n".join(map(bullet, points, marks))
    body = "\n\n".join((f"# {prose.title}", _OPENINGS[form], listed, _CLOSINGS[form]))
    source = extension.render(form, prose.name, prose.description, body)
    path = extension.path_of(root, form, prose.name)
    file = FileChange(path=str(path), before=None, after=source)
    return file, *_absorbing(cluster, f"{form}:{prose.name}")


def enriched(cluster: Cluster, prose: Prose, skill: Extension) -> tuple[Change, ...]:
    points = [each.text for each in prose.points] or [cluster.idea]
    source = extension.with_section(skill.source, prose.title, points)
    file = FileChange(path=str(skill.path), before=sha256(skill.source), after=source)
    return file, *_absorbing(cluster, skill.label)


def passive_rule(store: Store, cluster: Cluster, prose: Prose) -> tuple[Change, ...]:
    """One learning in place of the members. Guards and finish checks stay as they are."""
    members = [
        m for m in cluster.members if m.learning.action == "remind" and not m.learning.when.finish
    ]
    names = {each.learning.id for each in members}
    points = [bullet(each.text) for each in prose.points if each.id in names]
    text = "\n".join([f"{prose.title}:", *points])
    if len(members) < 2 or len(text) > TEXT_LIMIT:
        return ()
    taken: set[str] = set()
    while store.paths.learning(name := unique(f"{prose.name}-rule", taken)).exists():
        taken.add(name)
    rule = Learning(
        id=name,
        text=text,
        when=amend.any_of([each.learning.when for each in members]),
        level="permanent" if any(m.learning.level == "permanent" for m in members) else "confirmed",
        scope=cluster.scope,
        domain=cluster.domain,
        passive=True,
    )
    old = [change for m in members if m.approved for change in archiving(store, m.approved)]
    return changes.adding(rule), *old


def promoted(cluster: Cluster) -> tuple[Change, ...]:
    if cluster.scope == GLOBAL:
        return ()
    return tuple(amend.setting(each, scope=GLOBAL) for each in cluster.approved)


def _absorbing(cluster: Cluster, label: str) -> Sequence[Change]:
    return [amend.setting(each, absorbed_by=label) for each in cluster.approved]
