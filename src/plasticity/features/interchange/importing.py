"""Turns other people's and other tools' files into sorted proposals."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from plasticity.domain import budget
from plasticity.domain.candidate import Evidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Advice, LearningChange, Proposal
from plasticity.domain.session import Project
from plasticity.features.interchange import convert, reading
from plasticity.features.interchange.convert import ImportItem
from plasticity.features.interchange.foreign import Foreign, Native, Skipped, Unusable
from plasticity.features.interchange.formats import bullets
from plasticity.features.interchange.presort import KEPT, Assessment, presort
from plasticity.features.interchange.registry import ProjectFinder
from plasticity.features.interchange.themes import ImportData, themes
from plasticity.rules import patterns
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.redact import excerpt
from plasticity.store import changes
from plasticity.store.store import Store

SOURCE = "import"
_READ_FIRST = "Only if you mean it: read it first."
_DECIDED = {"applied": "approved", "rejected": "rejected"}


@dataclass(frozen=True)
class Imported:
    found: int
    """Records, whether or not they were proposed."""
    proposals: list[Proposal]
    skipped: list[Skipped]
    notes: list[str]

    @property
    def refused(self) -> bool:
        """Whether input was turned away and nothing came of the rest."""
        usable = self.proposals or any(each.repeat for each in self.skipped)
        return not usable and any(each.refused for each in self.skipped)

    def verdicts(self) -> dict[str, int]:
        return dict(Counter(ImportData.of(each).verdict for each in self.proposals).most_common())

    def summary(self) -> dict[str, Any]:
        return {
            "found": self.found,
            "proposed": len(self.proposals),
            "skipped": [{"file": each.file, "reason": each.reason} for each in self.skipped],
            "notes": self.notes,
            "verdicts": self.verdicts(),
            "items": [
                {name: getattr(p, name) for name in ("id", "text", "reason", "locked", "theme")}
                | {"warnings": p.warnings, **p.data}
                for p in self.proposals
            ],
        }


def import_paths(
    store: Store, paths: Iterable[Path], here: Project, scope: str = "", local: bool = False
) -> Imported:
    """`scope` overrides each record's own. `local` files were written on this machine."""
    entries, skipped = reading.read(paths)
    projects = {project.id: project for project in store.sessions.projects()}
    finder = ProjectFinder(store.paths, projects.values(), here)
    items, superseded, notes = list[ImportItem](), list[str](), dict[str, None]()
    for file, entry in entries:
        if isinstance(entry, Unusable):
            skipped.append(_skip(file, entry.name, entry.reason, entry.refused))
            continue
        try:
            if isinstance(entry, Foreign):
                name = entry.name or entry.directive
                own = finder.place(file, entry)
            else:
                name, own_id = entry.learning.id, entry.learning.scope
                own = projects.get(own_id, Project(id=own_id, name=entry.project_name))
            chosen = projects.get(scope, Project(id=scope, name="")) if scope else own
            items.append(_item(file, entry, chosen))
            if not scope:
                notes |= dict.fromkeys(finder.notes)
            elif chosen.id != own.id:
                superseded.append(_item(file, entry, own).key)
        except PlasticityError as error:
            skipped.append(_skip(file, name, str(error), refused=True))
        finder.notes.clear()
    with store.lock(), store.db.transaction():
        waiting = {each.key for each in store.proposals.open()}
        store.proposals.remove(waiting.intersection(superseded) - {each.key for each in items})
        proposals = _queue(store, list(_new(store, items, skipped)), local)
    skipped.sort(key=lambda each: each.file)
    return Imported(len(entries), proposals, skipped, [excerpt(n, 300) for n in notes])


def _skip(file: Path, name: str, reason: str, refused: bool = False) -> Skipped:
    return Skipped(file, f"{excerpt(name, 60)}: {reason}" if name else reason, refused)


def _item(file: Path, entry: Foreign | Native, project: Project) -> ImportItem:
    if isinstance(entry, Native):
        return convert.from_native(file, entry, project)
    if file.parent.name == "pending":
        entry = dataclasses.replace(entry, unreviewed=True)
    return convert.from_foreign(file, entry, project)


def _new(store: Store, items: Sequence[ImportItem], skipped: list[Skipped]) -> Iterator[ImportItem]:
    in_force = {each.learning.id: each.learning for each in store.in_force()}
    seen: dict[str, Path] = {}
    for each in items:
        name, key = each.learning.id, each.key
        if key in seen:
            reason = f"the same record is in {seen[key].name}"
        elif in_force.get(name) == each.learning:
            reason = "it is already in force"
        # An export is also a backup, so what it holds may return after it was retired.
        elif (known := store.proposals.by_key(key)) and not (
            each.source and known.status == "applied" and known.id not in in_force
        ):
            reason = f"it was imported before, and is {_DECIDED.get(known.status, 'waiting')}"
        else:
            seen[key] = each.file
            yield each
            continue
        skipped.append(Skipped(each.file, f"{name}: {reason}", repeat=key not in seen))


def _queue(store: Store, items: list[ImportItem], local: bool) -> list[Proposal]:
    for project in {each.project for each in items if each.project.id != GLOBAL}:
        store.sessions.add_project(project)
    earlier = store.proposals.open()
    kept = [
        each.learning
        for each in earlier
        if each.learning and each.source == SOURCE and ImportData.of(each).verdict in KEPT
    ]
    assessments = presort(store, items, kept, local)
    promised = [each.learning for each in store.learnings.all()]
    promised += [each.learning for each in earlier if each.learning]
    fitted = _within_budget(items, assessments, [each for each in promised if each.when.always])
    proposals = [_proposal(a.key, b, c) for a, b, c in zip(items, fitted, assessments, strict=True)]
    added = store.proposals.offer(proposals, again=True)
    # Earlier imports are regrouped too, so that ten imports make no more cards than one.
    waiting = [each for each in store.proposals.open() if each.source == SOURCE]
    titles = themes(waiting, len({e.theme or e.source for e in earlier if e.source != SOURCE}))
    for each in waiting:
        if each.theme != titles[each.key]:
            store.proposals.put(replace(each, theme=titles[each.key]))
    return [replace(each, theme=titles[each.key]) for each in added]


def _within_budget(
    items: list[ImportItem], assessments: list[Assessment], always: list[Learning]
) -> list[ImportItem]:
    """So that approving the whole queue cannot overflow the always-on block.

    A bullet never asked to be always on, and may only fill half of the block.
    """
    fitted = list(items)
    always_on = [(n, each) for n, each in enumerate(items) if each.learning.when.always]
    always_on.sort(
        key=lambda w: (w[1].format == bullets.FORMAT, assessments[w[0]].verdict not in KEPT)
    )
    for number, each in always_on:
        learning, is_bullet = each.learning, each.format == bullets.FORMAT
        if budget.used([*always, learning]) <= budget.LIMIT // (2 if is_bullet else 1):
            always.append(learning)
            continue
        words = convert.on_keywords(learning.text)
        when = replace(learning.when, always=False, keywords=words.keywords, phrase=words.phrase)
        full = () if is_bullet else ("The always-on block is full, so it fires on keywords.",)
        fitted[number] = dataclasses.replace(
            each, learning=replace(learning, when=when), source="", warnings=each.warnings + full
        )
    return fitted


def _lock(learning: Learning) -> str:
    if learning.action != "remind" and any(map(patterns.matches_everything, learning.when.pattern)):
        return "it would stop every call"
    return untrusted.harm(learning.text)


def _proposal(key: str, each: ImportItem, assessment: Assessment) -> Proposal:
    learning = each.learning
    change = LearningChange(id=learning.id, before=None, after=each.source, learning=learning)
    locked = _lock(learning)
    kept = assessment.verdict in KEPT
    advice: Advice = "ask" if each.warnings or assessment.disputed or locked else "approve"
    # A guard's message may well name the harm that it stops.
    if not kept or (locked and learning.action == "remind"):
        advice = "reject"
    quotes = each.evidence or (("",) if each.last_seen else ())
    return Proposal(
        id=learning.id,
        key=key,
        kind="add",
        source=SOURCE,
        text=learning.text,
        changes=(change if each.source else changes.adding(learning),),
        advice=advice,
        reason=f"{assessment.verdict}. {_READ_FIRST if locked and kept else assessment.reason}",
        confidence=each.confidence,
        sessions=each.sessions,
        evidence=tuple(Evidence(session="", uuid="", at=each.last_seen, quote=q) for q in quotes),
        locked=locked,
        warnings=each.warnings,
        data=ImportData(
            assessment.verdict, "" if learning.scope == GLOBAL else each.project.name
        ).stored(),
    )
