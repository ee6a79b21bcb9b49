"""The hub reads each spoke's status and new batches, and acknowledges them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError, check_id, confidence, sha256, unique
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.learning import Learning
from plasticity.domain.lesson import Lesson
from plasticity.domain.session import Project
from plasticity.domain.settings import LearnSettings
from plasticity.features.sync.folder import Key, Refused, SharedFolder, Waiting, unseal
from plasticity.features.sync.records import (
    Acknowledgment,
    MachineStatus,
    Offer,
    SessionTotals,
    Spoke,
    SpokeBatch,
    Spokes,
    SyncReport,
)
from plasticity.learn.projects import is_excluded
from plasticity.safety import untrusted
from plasticity.safety.redact import MASK, excerpt, redact
from plasticity.safety.untrusted import admit
from plasticity.store import Store, learning_file
from plasticity.store.database import MetaKey
from plasticity.store.erase import erase

_HAS_UNLISTED = MetaKey("sync-unlisted", False)
T = TypeVar("T")

_SCOPE = re.compile(r"global|[0-9a-f]{12}")
_KEY = re.compile(r"[\w.:-]{1,100}")
_QUOTE_LIMIT = 400
_redacted = lru_cache(maxsize=4096)(redact)


class Ingest:
    def __init__(self, store: Store, folder: SharedFolder, key: Key, report: SyncReport) -> None:
        self._store = store
        self._folder = folder
        self._key = key
        self._report = report
        self._spokes = Spokes(store.db)
        self._known = {spoke.id: spoke for spoke in self._spokes.all()}

    def run(self) -> None:
        store = self._store
        for machine in self._folder.machines():
            known = self._known.get(machine)
            if machine != self._key.id and not (known and known.removed):
                self._read_status(machine)
                if machine in self._known:  # Its batches wait until it has a name.
                    self._read_outbox(machine)
        if store.db.get(_HAS_UNLISTED):
            with store.db.transaction():
                store.list_ready()
                store.db.set(_HAS_UNLISTED, False)

    def _read_status(self, machine: str) -> None:
        path, spoke, data = self._folder.status(machine), self._known.get(machine), b""
        try:
            data = self._folder.read(path)
            if spoke and spoke.seen == sha256(data):
                return
            status = unseal(data, machine, MachineStatus)
        except (Waiting, Refused) as reason:
            self._not_read(machine, path, data, reason)
            return
        if spoke and status.serial <= spoke.status.serial:
            return
        if spoke is None or spoke.status.name != status.name:
            spoke = (spoke or Spoke(machine, "", status))._replace(name=self._name(machine, status))
        vetting = Vetting(spoke.name, self._store.now())
        vetted = set(spoke.status.offers if spoke.seen else ())
        new = [offer for offer in status.offers if offer not in vetted]
        vetted.update(vetting.passing(vetting.offer, new))
        offers = tuple(offer for offer in status.offers if offer in vetted)
        status = replace(status, at=min(status.at, self._store.now()), offers=offers)
        self._save(spoke._replace(status=status, seen=sha256(data)), vetting.violations)

    def _name(self, machine: str, status: MachineStatus) -> str:
        """Two machines can have one host name, and a card must tell them apart."""
        others = {spoke.name for spoke in self._known.values() if spoke.id != machine}
        plain = re.sub(r"[^\w.-]+", "-", status.name.lower())[:60].strip("-") or machine[:8]
        return unique(plain, {self._store.machine, *others})

    def _read_outbox(self, machine: str) -> None:
        names = self._folder.batches(machine)
        done = [n for n in names if self._spokes.has_received(machine, n) or self._take(machine, n)]
        if done:
            # Only after the commit, and only of what is still there, so that it never grows.
            sealed = self._key.seal(Acknowledgment(spoke=machine, batches=tuple(done)))
            self._folder.write(self._folder.acknowledgment(self._key.id, machine), sealed)

    def _take(self, machine: str, name: str) -> bool:
        store, path, data = self._store, self._folder.batch(machine, name), b""
        try:
            data = self._folder.read(path)
            batch = unseal(data, machine, SpokeBatch)
            if batch.name != name:
                raise Refused("it is a copy of another batch")
        except (Waiting, Refused) as reason:  # Not acknowledged, so the spoke writes it again.
            self._not_read(machine, path, data, reason)
            return False
        spoke = self._known[machine]
        # Before the batch counts as received, so that a crash cannot lose it.
        if forgotten := [s for s in batch.forgotten if self._spokes.may_forget(machine, s)]:
            erase(store, forgotten)
        vetting = Vetting(spoke.name, store.now())
        batch = vetting.batch(batch)
        with store.db.transaction():
            self._keep(spoke, batch)
            self._spokes.receive(machine, name)
            self._save(spoke._replace(batches=spoke.batches + 1), vetting.violations)
            store.db.set(_HAS_UNLISTED, True)
        self._report.ingested += 1
        return True

    def _keep(self, spoke: Spoke, batch: SpokeBatch) -> None:
        store, now, excluded = self._store, self._store.now(), set()
        for name, title in batch.projects.items():
            project = Project(id=name, name=title)
            if is_excluded(project, "", store.config[LearnSettings].exclude):
                excluded.add(name)
            else:
                store.sessions.add_project(project)

        def wanted(session: str, project: str) -> bool:
            return project not in excluded and not store.sessions.is_forgotten(session)

        for totals in batch.sessions:
            if wanted(totals.id, totals.project):
                self._spokes.merge(spoke, totals, now)
        for candidate in batch.candidates:
            if evidence := tuple(e for e in candidate.evidence if wanted(e.session, e.project)):
                store.candidates.add([replace(candidate, evidence=evidence)], now)
        store.lessons.add(
            [lesson for lesson in batch.lessons if wanted(lesson.session, lesson.scope)], now
        )

    def _not_read(self, machine: str, path: Path, data: bytes, reason: Exception) -> None:
        """A file is reported for as long as it is there, and a refusal is counted once."""
        if isinstance(reason, Waiting):
            self._report.waiting.append(f"{path}: {reason}.")
            return
        name = path.name
        spoke, mark = self._known.get(machine), sha256(name.encode() + data)
        self._report.problems.append(
            f"{name} from {spoke.name if spoke else machine} was refused: {reason}."
        )
        if spoke and not self._spokes.has_received(machine, mark):
            with self._store.db.transaction():
                self._spokes.receive(machine, mark)
                self._save(spoke, [f"{name}: {reason}"])

    def _save(self, spoke: Spoke, violations: list[str]) -> None:
        if violations:
            total = spoke.violations + len(violations)
            spoke = spoke._replace(
                violations=total, violation=violations[-1], violated=self._store.now()
            )
        self._spokes.put(spoke)
        self._known[spoke.id] = spoke
        self._report.violations += len(violations)


class Vetting:
    """Holds a spoke's records to the rules that this machine's own detectors keep.

    A record that breaks a rule is dropped alone, and its reason kept in `violations`.
    """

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

    def batch(self, batch: SpokeBatch) -> SpokeBatch:
        return replace(
            batch,
            projects=dict(self.passing(self.project, batch.projects.items())),
            sessions=tuple(self.passing(self.session, batch.sessions)),
            candidates=tuple(self.passing(self.candidate, batch.candidates)),
            lessons=tuple(self.passing(self.lesson, batch.lessons)),
        )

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
        return replace(admit(lesson), scope=_scope(lesson.scope), **known)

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
