"""Turns what is new in one transcript into log rows and candidates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.session import Project
from plasticity.domain.settings.core import Learn, Log
from plasticity.learn import workflows
from plasticity.learn.batches import Stretch
from plasticity.learn.drafts import Place
from plasticity.learn.observations import key_of, observe
from plasticity.learn.projects import is_excluded, project_of
from plasticity.learn.turns import with_habits
from plasticity.store.lean_log import LeanLog
from plasticity.store.sessions import Session
from plasticity.store.store import Store


@dataclass
class Counts:
    """What is new in one sweep."""

    sessions: int = 0
    tool_calls: int = 0
    errors: int = 0
    hidden_errors: int = 0
    """Failures behind a pipe, which the client reported as successes."""
    owner_turns: int = 0
    candidates: int = 0
    skipped_lines: int = 0


@dataclass(frozen=True)
class Batch:
    """A stretch of one transcript, for whatever else learns or measures from events."""

    session: Session
    """With its number, for tables that refer to it."""
    place: Place
    events: Sequence[Event]
    """In order, with some that earlier batches or a fork's original had too."""
    calls: Sequence[tuple[Call, str]]
    """The calls whose result is new, each with its error line, which is empty on success."""
    turns: Sequence[Turn]
    """The owner's turns that are new, where learning from this session is on."""
    candidates: Sequence[Candidate]


Listener = Callable[[Store, Batch], None]


class Intake:
    def __init__(self, store: Store, listeners: Sequence[Listener] = ()) -> None:
        self.store = store
        self.listeners = listeners
        self.counts = Counts()
        self.sessions: set[str] = set()
        """The sessions in which something was new."""
        self._log = LeanLog(store.db)
        self._learn = store.config[Learn]
        self._project_of = lru_cache(maxsize=None)(project_of)

    def read(self, stretches: Iterator[Stretch | None]) -> bool:
        """Take one transcript's stretches, and say whether all of it could be read.

        Call it inside a transaction, so that the cursor moves with what was kept.
        """
        store = self.store
        number, excluded = None, False
        while stretch := next(stretches):
            if stretch.session and (stretch.events or stretch.has_main):
                known = store.sessions.find(stretch.session)
                project = self._project_of(stretch.folder)
                if known and known.has_main:  # The agent may have changed folder since.
                    project = Project(id=known.project, name="")
                excluded = excluded or is_excluded(project, stretch.folder, self._learn.exclude)
                if not excluded and not store.sessions.is_forgotten(stretch.session):
                    store.sessions.add_project(project)
                    self.counts.sessions += stretch.has_main and not (known and known.has_main)
                    number = self._keep(stretch, project.id)
            if stretch.last:
                self.counts.skipped_lines += stretch.skipped_lines
                path = stretch.found.path
                store.sessions.advance(path, number, stretch.cursor, store.now(), excluded)
                return True
        self.counts.skipped_lines += 1
        return False

    def _keep(self, stretch: Stretch, project: str) -> int:
        store, now, headless = self.store, self.store.now(), self._learn.headless
        place = Place(stretch.session, project, store.machine)
        calls = {key: call for key, (call, _) in stretch.calls.items()}
        lines = {key: line for key, (_, line) in stretch.calls.items()}
        turns = {key_of(turn.uuid): turn for turn in stretch.turns(headless)}
        aliases = {key: key_of(turn.alias) for key, turn in turns.items() if turn.alias}
        # A fork copies records under the same ids, so count by id and not by file.
        seen = self._log.seen([*calls, *turns, *aliases.values()])
        fresh = {k: c for k, c in calls.items() if k not in seen or (c.answered and not seen[k])}
        new_turns = [t for k, t in turns.items() if k not in seen and aliases.get(k) not in seen]
        done = {key: call.answered for key, call in fresh.items()}
        self._log.mark_seen(done | dict.fromkeys([*turns, *aliases.values()], True), now)

        candidates: list[Candidate] = []
        if fresh or new_turns:
            self.sessions.add(stretch.session)
            detected, knows = stretch.detected(place, headless), store.candidates.knows
            candidates += with_habits(new_turns, detected.corrections, place, knows)
            if fresh:
                candidates += detected.gotchas
                candidates += workflows.detect(stretch.learnable(headless), place, knows)
        store.candidates.add(candidates, now)

        corrected = sum(each.kind == "correction" for each in candidates)
        times = stretch.times[0] or now, stretch.times[1] or now
        traits = project, store.machine, stretch.attended, stretch.has_main
        session = Session(0, stretch.session, *traits, *times, len(new_turns), corrected, now)
        session = session._replace(number=store.sessions.merge(session))
        details = store.config[Log].details
        rows = [observe(call, key, lines[key], details) for key, call in fresh.items()]
        self._log.add(session.number, rows, seen, now)

        self.counts.tool_calls += sum(key not in seen for key in fresh)
        reported = sum(call.is_error for call in fresh.values())
        self.counts.errors += reported
        self.counts.hidden_errors += sum(row.failed for row in rows) - reported
        self.counts.owner_turns += len(new_turns)
        answered = [(call, lines[key]) for key, call in fresh.items() if call.answered]
        for listener in self.listeners:
            listener(store, Batch(session, place, stretch.events, answered, new_turns, candidates))
        return session.number
