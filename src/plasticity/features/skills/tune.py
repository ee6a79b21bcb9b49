"""The Tune stage: proposes small edits to skills, commands and agents, and archives idle ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from plasticity.domain import confidence, sha256, unique
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.describe import count
from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.proposal import FileChange, Move, Proposal, ProposalData
from plasticity.domain.settings import GrowSettings
from plasticity.hosts.extensions import Extension, Extensions
from plasticity.learn import errors, unsafe_content
from plasticity.learn.budgeted import reworded
from plasticity.learn.drafts import draft
from plasticity.learn.existing import ExistingRules
from plasticity.learn.owner import brief, requeue
from plasticity.llm.model import Model
from plasticity.store import DAY, Store, changes
from plasticity.store.lean_log import Incident
from plasticity.text.extension import valid_name, with_section
from plasticity.text.likeness import Meaning

RECURS = 2  # Sessions.
_SAME = 0.6
SOURCE = "refine"
_NOTES_AT_ONCE, _NOTES_SENT = 5, 20
_FILE_SENT = 8000
_SAID = 0.8


@dataclass
class Note:
    """Something that a skill, command or agent should have said."""

    key: str
    text: str
    stands_alone: bool = False
    """It is worded as an instruction, so one sighting is enough."""
    learning: str = ""
    """The approved learning that was broken."""
    evidence: list[Evidence] = field(default_factory=list)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.text)

    @property
    def sessions(self) -> int:
        return len({evidence.session for evidence in self.evidence})

    @property
    def is_clear(self) -> bool:
        return self.stands_alone or self.sessions >= RECURS


def gather(store: Store, extensions: Extensions) -> dict[Extension, list[Note]]:
    notes: defaultdict[Extension, list[Note]] = defaultdict(list)
    for extension, note in _NoteFinder(store, extensions):
        same = (other for other in notes[extension] if other.key == note.key or _alike(note, other))
        if known := next(same, None):
            known.evidence += [e for e in note.evidence if e not in known.evidence]
        else:
            notes[extension].append(note)
    return {extension: found for extension, found in notes.items() if not extension.is_ours}


def _alike(one: Note, other: Note) -> bool:
    return one.meaning.overlap(other.meaning) >= _SAME and not one.meaning.opposes(other.meaning)


class _NoteFinder:
    def __init__(self, store: Store, extensions: Extensions) -> None:
        self._extensions, self._existing = extensions, ExistingRules(store)
        self._incidents = store.uses.incidents()
        self._approved = {approved.learning.id: approved for approved in store.in_force()}
        kept = store.candidates.kept_since(0)
        self._candidates = [c for c in kept if c.draft and c.kind in ("correction", "gotcha")]

    def __iter__(self) -> Iterator[tuple[Extension, Note]]:
        by_strength = sorted(self._candidates, key=lambda candidate: candidate.strength)
        seen = {e.uuid: (candidate, e) for candidate in by_strength for e in candidate.evidence}
        for incident in self._incidents:
            extension = self._extensions.find(incident.used, incident.project)
            if extension is None:
                continue
            if incident.uuid in seen:
                yield extension, self._from_candidate(*seen[incident.uuid])
            elif incident.signature and (note := self._from_error(incident)):
                yield extension, note
        yield from self._broken_after_absorbing()

    def _from_candidate(self, candidate: Candidate, evidence: Evidence) -> Note:
        assert candidate.draft
        if learning := self._broken(candidate, evidence):
            return _repeating(learning, evidence)
        stands_alone = candidate.kind == "gotcha" or candidate.strength > confidence.TENTATIVE
        return Note(candidate.key, candidate.draft.text, stands_alone, evidence=[evidence])

    def _from_error(self, incident: Incident) -> Note | None:
        evidence = Evidence(
            session=incident.session, uuid=incident.uuid, at=incident.at, quote=incident.signature
        )
        for learning in (approved.learning for approved in self._approved.values()):
            if (error := learning.prevents.error.lower()) and error in incident.signature.lower():
                return _repeating(learning, evidence)
        words = errors.literal(incident.signature).replace('"', "'")
        text = (
            f'`{incident.program}` has failed here with "{words}". Rule that out before using it.'
        )
        safe = draft(text, Trigger(always=True)) if len(words) > 8 else None
        return Note(sha256(text)[:12], safe.text, evidence=[evidence]) if safe else None

    def _broken_after_absorbing(self) -> Iterator[tuple[Extension, Note]]:
        """Only its file delivers an absorbed learning, so that failed even if it was unused."""
        if not any(approved.learning.absorbed_by for approved in self._approved.values()):
            return
        for candidate in self._candidates:
            for evidence in candidate.evidence:
                learning = self._broken(candidate, evidence)
                if learning and (
                    file := self._extensions.labelled(learning.absorbed_by, learning.scope)
                ):
                    yield file, _repeating(learning, evidence)

    def _broken(self, candidate: Candidate, evidence: Evidence) -> Learning | None:
        """The learning that already said this when it went wrong again."""
        assert candidate.draft
        found = self._existing.find(candidate.draft)
        current = self._approved.get(found.id) if isinstance(found, Learning) else None
        return current.learning if current and evidence.at >= current.approved_at else None


def _repeating(learning: Learning, evidence: Evidence) -> Note:
    return Note(f"learning:{learning.id}", learning.text, False, learning.id, [evidence])


class TuneData(ProposalData, frozen=True):
    path: str
    notes: list[str] | None = None
    """The keys of the notes that the edit adds."""
    worded: dict[str, str] | None = None
    """The model's text for each note, kept so that it is paid for once."""


def tune(store: Store, model: Model | None = None) -> list[Proposal]:
    extensions, known = Extensions(store), store.proposals.of_source(SOURCE)
    proposals = []
    for extension, notes in gather(store, extensions).items():
        earlier = [p for p in known if TuneData.of(p).path == str(extension.path)]
        if proposal := _edit(extension, notes, earlier, model):
            proposals.append(unsafe_content.locked_if_unsafe(proposal))
    edited = {TuneData.of(proposal).path for proposal in proposals}
    proposals += [p for p in _archives(store) if TuneData.of(p).path not in edited]
    return requeue(store, SOURCE, proposals)


def unused(store: Store) -> dict[Extension, int]:
    """The grown files that no swept session has used, each with the time of its approval."""
    used = store.uses.ever()
    return {skill: at for skill, at in Extensions(store).grown().items() if skill.used not in used}


def _edit(
    extension: Extension, notes: list[Note], earlier: list[Proposal], model: Model | None
) -> Proposal | None:
    closed = (proposal for proposal in earlier if proposal.status in ("applied", "rejected"))
    decided = {key for proposal in closed for key in TuneData.of(proposal).notes or ()}
    lines = [Meaning(line) for line in re.split(r"\n+", extension.source)]
    cached = {
        key: text for item in earlier for key, text in (TuneData.of(item).worded or {}).items()
    }
    notes = [
        note
        for note in sorted(notes, key=lambda item: (-item.sessions, not item.stands_alone))
        if note.key not in decided
        # What the file already says comes up again only if it keeps being missed.
        and (note.sessions >= RECURS or not (note.learning or _says(lines, note)))
    ]
    new = [{"id": n.key, "text": n.text} for n in notes[:_NOTES_SENT] if n.key not in cached]
    # The model's line for a note is empty where it saw nothing lasting.
    worded = cached | reworded(model, "tune", "tune", new, extension.source[:_FILE_SENT])
    texts = {note.key: worded.get(note.key, note.text if note.is_clear else "") for note in notes}
    notes = [note for note in notes if texts[note.key]][:_NOTES_AT_ONCE]
    if not notes:
        return None
    source = extension.source
    for heading, missed in (("Do not miss", True), ("Learned from use", False)):
        if added := [texts[note.key] for note in notes if _says(lines, note) == missed]:
            source = with_section(source, heading, added, first=missed)
    evidence = [evidence for note in notes for evidence in note.evidence]
    sessions, keys = len({seen.session for seen in evidence}), [note.key for note in notes]
    return Proposal(
        id=f"tune-{valid_name(extension.name) or extension.form}",
        key=f"{SOURCE}:{sha256(repr((str(extension.path), sorted(keys))))[:12]}",
        kind="tune",
        source=SOURCE,
        text=f"Add to the {extension.form} {extension.name}: "
        + " ".join(brief(texts[key], 200) for key in keys),
        changes=(
            FileChange(path=str(extension.path), before=sha256(extension.source), after=source),
        ),
        learnings=tuple(note.learning for note in notes if note.learning),
        theme="Edits to your skills, commands and agents",
        advice="approve" if all(note.sessions >= RECURS for note in notes) else "ask",
        reason=f"This {extension.form} did not prevent it, in {count(sessions, 'session')}.",
        confidence=confidence.from_sessions(sessions, confidence.MODERATE),
        sessions=sessions,
        cost=len(evidence),
        evidence=tuple(evidence[:8]),
        data=TuneData(str(extension.path), keys, worded).stored(),
    )


def _says(lines: list[Meaning], note: Note) -> bool:
    meaning = note.meaning
    return any(meaning.within(line) >= _SAID and not meaning.opposes(line) for line in lines)


def _archives(store: Store) -> Iterator[Proposal]:
    idle, days = unused(store), store.config[GrowSettings].unused_days
    latest = max((session.ended for session in store.sessions.all()), default=0) if idle else 0
    for extension, at in idle.items():
        # Without a session since, it has had no chance.
        if store.now() - at < days * DAY or (days and latest <= at):
            continue
        path = extension.path.parent if extension.form == "skill" else extension.path
        folder = store.paths.home / "archived" / f"{extension.form}s" / extension.scope
        free = unique(path.stem, {path.stem.lower() for path in folder.glob("*")})
        absorbed = [
            approved
            for approved in store.in_force()
            if approved.learning.absorbed_by == extension.label
            and Extensions(store).labelled(extension.label, approved.learning.scope) == extension
        ]
        yield Proposal(
            id=f"archive-{valid_name(extension.name)}",
            key=f"{SOURCE}:unused:{extension.path}:{at}",
            kind="retire",
            source=SOURCE,
            text=f"Archive the {extension.form} {extension.name}, which has never been used.",
            changes=(
                Move(path=str(path), to=str(folder / f"{free}{path.suffix}")),
                *(changes.setting(approved, absorbed_by="") for approved in absorbed),
            ),
            learnings=tuple(approved.learning.id for approved in absorbed),
            theme="Grown files that are never used",
            reason=f"It was grown {count((store.now() - at) // DAY, 'day')} ago. Its "
            f"{count(len(absorbed), 'learning')} would be delivered by the hook again.",
            data=TuneData(str(extension.path)).stored(),
        )
