"""The Learn stage: merges candidates into proposals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.describe import count
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Advice, Proposal, ProposalData
from plasticity.hosts.extensions import Extensions
from plasticity.learn.corrections import STRENGTHS
from plasticity.learn.grouping import group_new
from plasticity.llm.model import Model, ModelError
from plasticity.rules.instructions import files, wording
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.store import DAY, MODEL_PROBLEM, Store, changes
from plasticity.store.candidates import Grouping
from plasticity.text.likeness import Meaning, Neighbours

_SHARED_TERMS = 0.8  # The share of a directive's terms that one passage must hold.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_REASON = re.compile(r"(?:, which|[;:] [\w ,]{0,20}\bit) fails with .*")


class ExistingRules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folders = {project.id: project.folder for project in store.sessions.projects()}
        self._approved = [approved.learning for approved in store.learnings.all()]
        self._index, self._source = cache(self._build_index), cache(self._search)
        self._grown = Extensions(store).grown()

    def find(self, learning: Learning) -> Learning | Path | None:
        """The learning or file that already says this, where `learning` would apply."""
        return self._source(learning.text, learning.scope)

    def _search(self, text: str, own_scope: str) -> Learning | Path | None:
        meaning = Meaning(_REASON.sub("", text))
        for scope in dict.fromkeys((own_scope, GLOBAL)):
            for other, source in self._index(scope).near(meaning):
                if meaning.within(other) >= _SHARED_TERMS and not meaning.opposes(other):
                    return source
        return None

    def _build_index(self, scope: str) -> Neighbours[Learning | Path]:
        index: Neighbours[Learning | Path] = Neighbours()
        for learning in self._approved:
            if learning.scope == scope:
                index.add(Meaning(learning.text), learning)
        grown = [files.read(found.path, None) for found in self._grown if found.scope == scope]
        for file in (*self._instruction_files(scope), *grown):
            for passage in file.passages:
                # A ban that lost its heading would seem to ask for the very thing.
                ban = "Never " if any(map(wording.forbids, passage.frames)) else ""
                parts = {passage.words, *_SENTENCE_END.split(passage.words)}
                for part in {ban + said for said in parts} if ban else {passage.text, *parts}:
                    if len(part) <= 400:  # A long one holds any few words by chance.
                        index.add(Meaning(part), file.path)
        return index

    def _instruction_files(self, scope: str) -> list[files.InstructionFile]:
        if scope == GLOBAL:
            return files.owners_own(self._store.paths)
        folder = self._folders.get(scope)
        return files.of_project(self._store.paths, Path(folder)) if folder else []


SOURCE = "learn"
_SAME = 0.6
_EVIDENCE_SHOWN = 8


class LearnData(ProposalData, frozen=True):
    kind: str = ""
    """The kind of the candidate that it was drafted from."""


def learn(store: Store, model: Model | None = None) -> list[Proposal]:
    """Bring the queue up to date with the candidates, and return this stage's open proposals.

    What a model says about them is kept, so it still holds when this runs without one.
    """
    groups = _worth_proposing(merge(store.candidates.listed()))
    if model:
        try:
            group_new(store, model, [group[0] for group in groups])
        except ModelError as error:  # The stage is useful without it, and `status` tells the owner.
            store.db.set(MODEL_PROBLEM, str(error))
    groupings = store.groupings.all()
    existing, names = ExistingRules(store), store.sessions.project_names()
    known = {key: old for old in store.proposals.of_source(SOURCE) for key in old.candidates}
    proposals, sightings = [], defaultdict[str, list[Evidence]](list)
    for group in _joined(groups, groupings):
        # Of the proposals that its members had, a decided one counts most.
        had = (known[member.key] for member in group if member.key in known)
        earlier = min(had, key=_decided_first, default=None)
        proposal = _proposal(group, earlier.key if earlier else group[0].key, names, store.now())
        themes = (groupings[member.key].theme for member in group if member.key in groupings)
        if theme := next(filter(None, themes), ""):
            proposal = replace(proposal, theme=theme)
        assert proposal.learning
        applied = earlier and earlier.status == "applied" and earlier.learning
        source = applied or existing.find(proposal.learning)
        if isinstance(source, Learning):
            sightings[source.id] += [seen for member in group for seen in member.evidence]
        elif source is None:
            proposals.append(proposal)
    with store.db.transaction():
        for name, evidence in sightings.items():
            _raise_confidence(store, name, evidence)
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        return store.proposals.offer(proposals)


def merge(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """Groups that say the same thing, each with its best-worded candidate first."""
    groups: list[list[Candidate]] = []
    indexes: defaultdict[str, Neighbours[list[Candidate]]] = defaultdict(Neighbours)
    # One sentence can be both a remark and a habit, and only as a habit is it a directive.
    for candidate in sorted(
        candidates, key=lambda c: (-c.strength, c.kind == "correction", -c.sessions, c.key)
    ):
        assert candidate.draft
        meaning, draft = Meaning(candidate.draft.text), candidate.draft
        # Two traps can be worded alike and still be two traps.
        family = {"gotcha": repr(draft.when), "workflow": draft.scope}.get(candidate.kind, "")
        alike = (
            group
            for other, group in indexes[family].near(meaning)
            if meaning.overlap(other) >= _SAME and not meaning.opposes(other)
        )
        if group := next(alike, None):
            group.append(candidate)
        else:
            groups.append([candidate])
            indexes[family].add(meaning, groups[-1])
    return groups


def _worth_proposing(groups: list[list[Candidate]]) -> list[list[Candidate]]:
    """The groups that are worth proposing.

    A remark that the owner made once is evidence, but is no directive yet. And where the model
    has worded a turn or an error, a detector's guess at the same one only adds its evidence.
    """
    worded = {e.uuid: g for g in groups if g[0].source == "model" for e in g[0].evidence}
    kept = []
    for group in groups:
        best = group[0]
        better = next((worded[e.uuid] for e in best.evidence if e.uuid in worded), group)
        if best.source != "model" and best.kind != "workflow" and better is not group:
            better += group
        elif best.kind != "correction" or _is_lasting(group):
            kept.append(group)
    return kept


def _is_lasting(group: list[Candidate]) -> bool:
    best, sessions = group[0], {seen.session for member in group for seen in member.evidence}
    if best.source != "model" and best.strength == STRENGTHS["feedback"]:
        return len(sessions) > 1
    return best.strength > confidence.TENTATIVE


def _joined(
    groups: list[list[Candidate]], groupings: Mapping[str, Grouping]
) -> list[list[Candidate]]:
    """Join the groups that the model found to be the same. The better one leads."""
    place = {member.key: number for number, group in enumerate(groups) for member in group}
    joined = dict(enumerate(groups))
    for key, grouping in groupings.items():
        if key in place and grouping.same_as in place and place[key] != place[grouping.same_as]:
            first, second = sorted((place[key], place[grouping.same_as]))
            place |= {member.key: first for member in joined[second]}
            joined[first] = joined[first] + joined.pop(second)
    return list(joined.values())


def _decided_first(proposal: Proposal) -> tuple[bool, bool, bool]:
    return proposal.status != "applied", proposal.status != "rejected", not proposal.edited


def _proposal(group: list[Candidate], key: str, names: Mapping[str, str], now: int) -> Proposal:
    best = group[0]
    assert best.draft
    evidence = list({seen.uuid: seen for member in group for seen in member.evidence}.values())
    sessions = len({seen.session for seen in evidence})
    learning = best.draft
    scopes = {member.draft.scope for member in group if member.draft}
    if len(scopes | {seen.project for seen in evidence if best.kind == "gotcha"} - {""}) > 1:
        learning = replace(learning, scope=GLOBAL)  # It came up in several projects.
    latest = max(seen.at for seen in evidence)
    trust = confidence.from_sessions(sessions, best.strength)
    locked = untrusted.harm(learning.text)
    advice, reason = _advice(best, trust, sessions, len(evidence), locked)
    shown = sorted(evidence, key=lambda seen: (not seen.quote, not seen.context, -seen.at))
    firsts = {seen.machine: seen for seen in reversed(shown)}
    shown.sort(key=lambda seen: firsts[seen.machine] is not seen)  # A card names every machine.
    return Proposal(
        id=learning.id,
        key=key,
        kind="add",
        source=SOURCE,
        text=learning.text,
        changes=(changes.adding(learning),),
        candidates=tuple(member.key for member in group),
        theme=_theme(best, learning, names),
        advice=advice,
        reason=reason,
        confidence=trust,
        sessions=sessions,
        cost=0
        if best.kind == "workflow"
        else len(evidence) * (1 if now - latest < 90 * DAY else 0.5),
        evidence=tuple(shown[: max(_EVIDENCE_SHOWN, len(firsts))]),
        locked=locked,
        data=LearnData(best.kind).stored(),
    )


def _advice(
    best: Candidate, trust: float, sessions: int, times: int, locked: str
) -> tuple[Advice, str]:
    where = count(sessions, "session")
    seen = {
        "gotcha": f"The agent hit this {count(times, 'time')} in {where}, and found this fix.",
        "correction": f"You said this in {where}.",
        "habit": f"You asked for this in {where}.",
        "workflow": f"The agent ran these in this order in {where}.",
    }[best.kind]
    if best.source == "model" and best.kind != "gotcha":
        seen = f"The model drew this from your words in {where}."
    if locked:
        return "reject", f"{seen} But {locked}."
    if best.kind == "workflow":
        return "ask", f"{seen} Should it be a rule?"
    if trust < confidence.MODERATE:
        return "ask", f"{seen} Is it a lasting rule, or was it only for that task?"
    return "approve", seen


def _theme(best: Candidate, learning: Learning, names: Mapping[str, str]) -> str:
    where = "" if learning.scope == GLOBAL else f" in {names.get(learning.scope, learning.scope)}"
    if best.kind == "gotcha":
        command = learning.when.command
        return (
            f"`{command[0]}` keeps failing{where}" if command else f"Errors with a known fix{where}"
        )
    if best.kind == "correction":
        return f"Your corrections{where}" if where else f"Your corrections on {learning.domain}"
    return f"{'What you keep asking for' if best.kind == 'habit' else 'Routines'}{where}"


def _raise_confidence(store: Store, name: str, evidence: list[Evidence]) -> None:
    """More sessions raise an approved learning's confidence. Its bytes stay as they are."""
    current, sessions = store.learnings.find(name), len({seen.session for seen in evidence})
    if current and sessions > current.sessions:
        raised = confidence.from_sessions(sessions - current.sessions + 1, current.confidence)
        latest = max(seen.at for seen in evidence)
        store.learnings.update(name, confidence=raised, sessions=sessions, evidence_at=latest)
