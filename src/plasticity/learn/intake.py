"""Turns what is new in one transcript into log rows and candidates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.session import Project
from plasticity.domain.settings import LearnSettings, LogSettings
from plasticity.learn import habits
from plasticity.learn.drafts import Place, key_of
from plasticity.learn.projects import cannot_be_told, is_excluded, project_of
from plasticity.learn.reading import Chunk
from plasticity.store import Store
from plasticity.store.lean_log import LeanLog
from plasticity.store.sessions import Session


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
    """A chunk of one transcript, as it is given to each listener."""

    session: Session
    """With its number, for tables that refer to it."""
    place: Place
    events: Sequence[Event]
    """In order, with some that earlier batches or a fork's original had too.

    A read or a change that succeeded may come without its output."""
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
        self._learn = store.config[LearnSettings]
        self._details = store.config[LogSettings].details
        self._project_of = lru_cache(maxsize=None)(lambda folder: project_of(folder, store))

    def read(self, chunks: Iterator[Chunk | None]) -> bool:
        """Take one transcript's chunks, and say whether all of it could be read.

        Call it inside a transaction, so that the cursor moves with what was kept.
        """
        store = self.store
        number, excluded, waits = None, False, False
        while chunk := next(chunks):
            if chunk.session and (chunk.events or chunk.has_main):
                known = store.sessions.find(chunk.session)
                project = self._project_of(chunk.folder)
                if known and known.has_main:  # The agent may have changed folder since.
                    project = Project(id=known.project, name="")
                else:
                    waits = waits or cannot_be_told(project, chunk.folder, self._learn.exclude)
                excluded = excluded or is_excluded(project, chunk.folder, self._learn.exclude)
                if not (excluded or waits) and not store.sessions.is_forgotten(chunk.session):
                    store.sessions.add_project(project)
                    self.counts.sessions += chunk.has_main and not (known and known.has_main)
                    number = self._keep(chunk, project.id)
            if chunk.last and waits:  # For a sweep that may read its folder.
                break
            if chunk.last:
                self.counts.skipped_lines += chunk.skipped_lines
                path = chunk.found.path
                store.sessions.advance(path, number, chunk.cursor, store.now(), excluded)
                return True
        self.counts.skipped_lines += 1
        return False

    def _keep(self, chunk: Chunk, project: str) -> int:
        store, now, headless = self.store, self.store.now(), self._learn.headless
        place = Place(chunk.session, project, store.machine)
        calls = {key: call for key, (call, _) in chunk.calls.items()}
        lines = {key: line for key, (_, line) in chunk.calls.items()}
        turns = {key_of(turn.uuid): turn for turn in chunk.turns(headless)}
        aliases = {key: key_of(turn.alias) for key, turn in turns.items() if turn.alias}
        # A fork copies records under the same ids, so count by id and not by file.
        seen = self._log.seen([*calls, *turns, *aliases.values()])
        fresh = {k: c for k, c in calls.items() if k not in seen or (c.answered and not seen[k])}
        new_turns = [t for k, t in turns.items() if k not in seen and aliases.get(k) not in seen]
        done = {key: call.answered for key, call in fresh.items()}
        self._log.mark_seen(done | dict.fromkeys([*turns, *aliases.values()], True), now)

        candidates: list[Candidate] = []
        if fresh or new_turns:
            self.sessions.add(chunk.session)
            detected, knows = chunk.detected(place, headless), store.candidates.knows
            new = {turn.uuid for turn in new_turns}
            candidates += [found for uuid, found in detected.corrections if uuid in new]
            sighted = (found for found in detected.habits if found[0].uuid in new)
            candidates += [habits.candidate(found, place, knows) for found in sighted]
            if fresh:
                candidates += detected.gotchas
        store.candidates.add(candidates, now)

        corrected = len({c.evidence[0].uuid for c in candidates if c.kind == "correction"})
        times = chunk.times[0] or now, chunk.times[1] or now
        traits = project, store.machine, chunk.attended, chunk.has_main
        session = Session(0, chunk.session, *traits, *times, len(new_turns), corrected, now)
        session = session._replace(number=store.sessions.merge(session))
        rows = chunk.observations(fresh, self._details)
        self._log.add(session.number, rows, seen, now)

        self.counts.tool_calls += sum(k not in seen and not c.part_of for k, c in fresh.items())
        reported = {key for key, call in fresh.items() if call.is_error and not call.is_quiet}
        self.counts.errors += len({fresh[key].part_of or fresh[key].id for key in reported})
        self.counts.hidden_errors += sum(row.failed and row.key not in reported for row in rows)
        self.counts.owner_turns += len(new_turns)
        answered = [(call, lines[key]) for key, call in fresh.items() if call.answered]
        for listener in self.listeners:
            listener(store, Batch(session, place, chunk.events, answered, new_turns, candidates))
        return session.number
