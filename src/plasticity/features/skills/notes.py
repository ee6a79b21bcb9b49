"""Gathers, for each skill, command and agent, what it should have said."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.confidence import TENTATIVE
from plasticity.domain.ids import sha256
from plasticity.domain.learning import Learning, Trigger
from plasticity.learn import errors
from plasticity.learn.covered import Covered
from plasticity.learn.drafts import draft
from plasticity.store.extensions import Extension, Extensions
from plasticity.store.store import Store
from plasticity.store.uses import Incident, Uses
from plasticity.text.likeness import Meaning

RECURS = 2  # Sessions.
_SAME = 0.6


@dataclass
class Note:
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
        return len({each.session for each in self.evidence})


def gather(store: Store, extensions: Extensions) -> dict[Extension, list[Note]]:
    notes: defaultdict[Extension, list[Note]] = defaultdict(list)
    for extension, note in _Sightings(store, extensions):
        same = (each for each in notes[extension] if each.key == note.key or _alike(note, each))
        if known := next(same, None):
            known.evidence += [each for each in note.evidence if each not in known.evidence]
        else:
            notes[extension].append(note)
    return {extension: found for extension, found in notes.items() if not extension.is_ours}


def _alike(one: Note, other: Note) -> bool:
    return one.meaning.overlap(other.meaning) >= _SAME and not one.meaning.opposes(other.meaning)


class _Sightings:
    def __init__(self, store: Store, extensions: Extensions) -> None:
        self._extensions, self._covered = extensions, Covered(store)
        self._incidents = Uses(store.db).incidents()
        self._approved = {each.learning.id: each for each in store.in_force()}
        self._preventing = [
            a.learning for a in self._approved.values() if a.learning.prevents.error
        ]
        self._candidates = [
            each
            for each in store.candidates.kept_since(0)
            if each.draft and each.kind in ("correction", "gotcha")
        ]

    def __iter__(self) -> Iterator[tuple[Extension, Note]]:
        by_strength = sorted(self._candidates, key=lambda each: each.strength)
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
        stands_alone = candidate.kind == "gotcha" or candidate.strength > TENTATIVE
        return Note(candidate.key, candidate.draft.text, stands_alone, evidence=[evidence])

    def _from_error(self, incident: Incident) -> Note | None:
        evidence = Evidence(
            session=incident.session, uuid=incident.uuid, at=incident.at, quote=incident.signature
        )
        for learning in self._preventing:
            if learning.prevents.error.lower() in incident.signature.lower():
                return _repeating(learning, evidence)
        words = errors.literal(incident.signature).replace('"', "'")
        text = (
            f'`{incident.program}` has failed here with "{words}". Rule that out before using it.'
        )
        safe = draft(text, Trigger(always=True)) if len(words) > 8 else None
        return Note(sha256(text)[:12], safe.text, evidence=[evidence]) if safe else None

    def _broken_after_absorbing(self) -> Iterator[tuple[Extension, Note]]:
        """The file is now the learning's only voice, whether or not it was in use."""
        if not any(each.learning.absorbed_by for each in self._approved.values()):
            return
        for candidate in self._candidates:
            for evidence in candidate.evidence:
                learning = self._broken(candidate, evidence)
                if learning and (file := self._absorber(learning)):
                    yield file, _repeating(learning, evidence)

    def _absorber(self, learning: Learning) -> Extension | None:
        return self._extensions.labelled(learning.absorbed_by, learning.scope)

    def _broken(self, candidate: Candidate, evidence: Evidence) -> Learning | None:
        """The learning that already said this when it went wrong again."""
        assert candidate.draft
        found = self._covered.by(candidate.draft)
        current = self._approved.get(found.id) if isinstance(found, Learning) else None
        return current.learning if current and evidence.at >= current.approved_at else None


def _repeating(learning: Learning, evidence: Evidence) -> Note:
    return Note(f"learning:{learning.id}", learning.text, False, learning.id, [evidence])
