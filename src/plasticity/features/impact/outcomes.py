"""In which sessions a learning was eligible, and in which its outcome came about."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from plasticity.domain.learning import Approved, Learning, Only
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.features.impact.marks import Mark, Sighting, Sightings, opening_marks, outcome_marks
from plasticity.features.impact.watch import BASELINE_SESSIONS, Exposures, catch_up
from plasticity.hosts import transcripts
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import MAIN, Audience
from plasticity.store import Store
from plasticity.store.sessions import Session


@dataclass(frozen=True)
class Outcomes:
    """One learning's. Sets hold session numbers, and lists are oldest first."""

    eligible: list[Session]
    before: list[Session]
    """The baseline, without `causes`."""
    causes: list[Session]
    """The earlier sessions that were evidence for the proposal."""
    after: list[Session]
    """Begun since approval, apart from those that a trial held it back from."""
    failed: set[int]
    stopped: set[int]
    reached: set[int]
    recurrences: list[Sighting]
    """The outcome, in an agent that had already been given the learning."""

    def failures(self, sessions: list[Session]) -> int:
        return sum(session.number in self.failed for session in sessions)


class History:
    """The swept sessions, read once for any number of learnings."""

    def __init__(self, store: Store) -> None:
        catch_up(store)
        store.firings.collect()
        self._store = store
        self._sightings = Sightings(store.db)
        self._watches = self._sightings.watches()
        self._audiences: dict[tuple[str, Only], list[Session]] = {}

    def of(self, approved: Approved) -> Outcomes:
        learning, at, db = approved.learning, approved.approved_at, self._store.db
        eligible = self._countable(learning)
        earlier = [session for session in eligible if session.ended < at][-BASELINE_SESSIONS:]
        causes, held = self._causes(approved), self._sightings.held_from(learning.id)
        after = [s for s in eligible if s.started >= at and not (held and safe_name(s.id) in held)]
        seen = self._seen(learning, outcome_marks(learning))
        return Outcomes(
            eligible=eligible,
            before=[session for session in earlier if session.id not in causes],
            causes=[session for session in earlier if session.id in causes],
            after=after,
            failed={sighting.session for sighting in self._preventable(learning, seen)},
            stopped=Exposures(db).stopped_in(learning.id),
            reached={session for session, _ in Exposures(db).first(learning.id)},
            recurrences=self.recurrences(learning),
        )

    def recurrences(self, learning: Learning) -> list[Sighting]:
        """Much cheaper than `of`, as it looks at no session without the outcome."""
        given = Exposures(self._store.db).first(learning.id)
        seen = self._seen(learning, outcome_marks(learning)) if given else []
        return [
            sighting
            for sighting in seen
            if sighting.at > given.get((sighting.session, sighting.agent), sighting.at)
        ]

    def _countable(self, learning: Learning) -> list[Session]:
        """Eligible sessions, less those in which the outcome could not be looked for."""
        marks = outcome_marks(learning) + opening_marks(learning)
        watches = [self._watches[mark] for mark in marks if mark in self._watches]
        since = max((watch.since or 0 for watch in watches), default=0)
        unknown = set[int]().union(*(self._sightings.unsearched(w.number) for w in watches))
        eligible = self._eligible(learning)
        return [s for s in eligible if s.started >= since and s.number not in unknown]

    def _eligible(self, learning: Learning) -> list[Session]:
        audience = learning.scope, learning.only
        if audience not in self._audiences:
            rule, others = learning.rule(), self._subagent_types if learning.only.agent else {}
            hosts = transcripts.hosts_by_session(self._store) if learning.only.host else {}
            self._audiences[audience] = [
                session
                for session in self._sessions
                if (not learning.only.host or hosts.get(session.number) in learning.only.host)
                and any(
                    Audience(session.project.lower, session.machine, agent).admits(rule)
                    for agent in (MAIN, *others.get(session.number, ()))
                )
            ]
        return self._audiences[audience]

    def _seen(self, learning: Learning, marks: list[Mark]) -> list[Sighting]:
        agents = {name.lower() for name in learning.only.agent}
        found = {  # A call that fits two marks happened once.
            sighting.key: sighting
            for mark in marks
            if mark in self._watches
            for sighting in self._sightings.of(self._watches[mark].number)
            if not agents or (sighting.agent_type or MAIN) in agents
        }
        return sorted(found.values(), key=lambda sighting: sighting.at)

    def _preventable(self, learning: Learning, seen: list[Sighting]) -> list[Sighting]:
        if not (marks := opening_marks(learning)):
            return seen
        first = {
            (sighting.session, sighting.agent): sighting
            for sighting in self._seen(learning, marks)[::-1]
        }
        # A call made in parallel with the first was on its way before any advice could arrive.
        return [
            sighting
            for sighting in seen
            if (opening := first.get((sighting.session, sighting.agent)))
            and sighting.key != opening.key
            and sighting.at >= opening.answered
        ]

    def _causes(self, approved: Approved) -> set[str]:
        proposals = self._origins.get(approved.learning.id, [])
        keys = [key for proposal in proposals for key in proposal.candidates]
        # A proposal quotes only some of its evidence. Its candidates have the rest.
        quoted = {sighting.session for proposal in proposals for sighting in proposal.evidence}
        return quoted | self._sightings.evidence_sessions(keys, approved.approved_at)

    @cached_property
    def _origins(self) -> dict[str, list[Proposal]]:
        found = defaultdict(list)
        for proposal in self._sightings.applied_proposals():
            for change in proposal.changes:
                if isinstance(change, LearningChange):
                    found[change.id].append(proposal)
        return found

    @cached_property
    def _sessions(self) -> list[Session]:
        return self._store.sessions.all()

    @cached_property
    def _subagent_types(self) -> dict[int, list[str]]:
        return self._sightings.subagent_types()
