"""Holds a spoke's records to the rules that this machine's own detectors keep."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import check_id
from plasticity.domain.learning import Learning
from plasticity.domain.lesson import Lesson
from plasticity.features.sync.records import Offer, SessionTotals
from plasticity.safety import lessons as facts
from plasticity.safety import untrusted
from plasticity.safety.redact import MASK, excerpt, redact
from plasticity.store import learning_file

T = TypeVar("T")

_SCOPE = re.compile(r"global|[0-9a-f]{12}")
_KEY = re.compile(r"[\w.:-]{1,100}")
_QUOTE_LIMIT = 400


class Vetting:
    """A record that breaks a rule is dropped alone, and its reason kept in `violations`."""

    def __init__(self, machine: str, now: int) -> None:
        self._machine = machine
        self._now = now
        self.violations: list[str] = []

    def passing(self, check: Callable[[T], T], records: Iterable[T]) -> list[T]:
        passed = []
        for record in records:
            try:
                passed.append(check(record))
            except PlasticityError as error:
                self.violations.append(f"{check.__name__}: {excerpt(str(error), 160)}")
        return passed

    def project(self, project: tuple[str, str]) -> tuple[str, str]:
        return _scope(project[0]), excerpt(project[1], 100)

    def session(self, totals: SessionTotals) -> SessionTotals:
        _scope(totals.project)
        errors = tuple((*row[:3], _redacted(row[3]), *row[4:]) for row in totals.errors)
        times = {"started": self._time(totals.started), "ended": self._time(totals.ended)}
        return replace(totals, errors=errors, **times)

    def candidate(self, candidate: Candidate) -> Candidate:
        if not _KEY.fullmatch(candidate.key) or not _KEY.fullmatch(candidate.source):
            raise PlasticityError("its key or its source is not a plain name")
        if not candidate.evidence or not 1 <= candidate.needs <= 100:
            raise PlasticityError("it has no evidence, or needs an impossible amount")
        return replace(
            candidate,
            draft=candidate.draft and _draft(msgspec.json.encode(candidate.draft)),
            evidence=tuple(map(self._evidence, candidate.evidence)),
            strength=confidence.clamp(candidate.strength),
        )

    def lesson(self, lesson: Lesson) -> Lesson:
        known = {"machine": self._machine, "at": self._time(lesson.at), "superseded": False}
        return replace(facts.admit(lesson), scope=_scope(lesson.scope), **known)

    def offer(self, offer: Offer) -> Offer:
        check_id(offer.name)
        if offer.source is not None:
            _check_text(learning_file.parse(offer.name, offer.source).text, offer.source)
        return offer

    def _evidence(self, evidence: Evidence) -> Evidence:
        if not 0 < len(evidence.session) <= 200 or len(evidence.uuid) > 200:
            raise PlasticityError("its evidence has no usable id")
        return replace(
            evidence,
            at=self._time(evidence.at),
            project=evidence.project and _scope(evidence.project),
            machine=self._machine,
            quote=excerpt(evidence.quote, _QUOTE_LIMIT),
            context=excerpt(evidence.context, _QUOTE_LIMIT),
        )

    def _time(self, moment: int) -> int:
        return min(max(moment, 0), self._now)


def _scope(scope: str) -> str:
    if not _SCOPE.fullmatch(scope):
        raise PlasticityError("its project is not an id")
    return scope


@lru_cache(maxsize=4096)
def _redacted(text: str) -> str:
    return redact(text)


@lru_cache(maxsize=1024)  # Spokes send the same drafts again and again, and YAML is slow.
def _draft(encoded: bytes) -> Learning:
    """Through the learning file and back, so that every rule for one holds."""
    draft = replace(msgspec.json.decode(encoded, type=Learning), meta={}, absorbed_by="")
    source = learning_file.render(draft)
    learning = learning_file.parse(draft.id, source)
    _check_text(learning.text, source)
    return learning


def _check_text(text: str, source: str) -> None:
    if refused := untrusted.refusal(text):
        raise PlasticityError(refused)
    if redact(source).count(MASK) > source.count(MASK):
        raise PlasticityError("it holds a secret")
