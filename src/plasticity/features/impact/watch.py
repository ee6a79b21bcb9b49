"""Records exposure and outcomes: as the sweep reads, and back in time for a new learning."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import msgspec

from plasticity.domain import sha256
from plasticity.domain.events import Call, Event, Injection, Turn
from plasticity.features.impact.marks import (
    Finder,
    Mark,
    Sighting,
    Sightings,
    opening_marks,
    outcome_marks,
)
from plasticity.hosts import transcripts
from plasticity.runtime.context import HEADING
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Store
from plasticity.store.archive import Copies
from plasticity.store.database import Table
from plasticity.store.sessions import Session

BASELINE_SESSIONS = 200


class Exposure(NamedTuple):
    """One time that a transcript shows a learning in front of the model."""

    learning: str
    key: int
    session: int
    agent: str
    at: float
    characters: int
    stopped: bool
    """It came as the reason why a guard stopped a call."""


class Exposures(Table):
    def add(self, rows: Iterable[Exposure]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO exposures VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def reach(self, learning: str) -> tuple[int, ...]:
        """The sessions and subagents that had it, its characters, and the calls it stopped."""
        row = self.db.execute(
            """SELECT count(DISTINCT session), count(DISTINCT session || nullif(agent, '')),
                      total(characters), total(stopped)
               FROM exposures WHERE learning = ?""",
            (learning,),
        ).fetchone()
        return tuple(map(int, row))

    def first(self, learning: str) -> dict[tuple[int, str], float]:
        """When each agent of each session first had it."""
        rows = self.db.execute(
            "SELECT session, agent, min(at) FROM exposures WHERE learning = ? GROUP BY 1, 2",
            (learning,),
        )
        return {(session, agent): at for session, agent, at in rows}

    def stopped_in(self, learning: str) -> set[int]:
        query = "SELECT session FROM exposures WHERE learning = ? AND stopped"
        return {session for (session,) in self.db.execute(query, (learning,))}


def record(store: Store, session: Session, events: Sequence[Event]) -> None:
    """Events that were recorded before add nothing."""
    finder = _finder(Sightings(store.db).watch_list(), session.project)
    always = partial(_always_on, store, session.project)  # It reads every learning.
    if exposures := _exposures(session.number, events, always):
        Exposures(store.db).add(exposures)
    if finder and (seen := _sightings(finder, session.number, events)):
        Sightings(store.db).add(seen)


def catch_up(store: Store) -> None:
    """Watch for what the learnings now name, and search earlier sessions for what is new."""
    table, approved_at = Sightings(store.db), dict[Mark, int]()
    for known in sorted(store.learnings.all(), key=lambda approved: -approved.approved_at):
        if marks := outcome_marks(known.learning):
            approved_at |= dict.fromkeys(marks + opening_marks(known.learning), known.approved_at)
    # The watch comes before the search, so a sweep that is running now leaves no gap.
    if table.watches().keys() != approved_at.keys():
        table.watch_only(approved_at)
    new = {mark: w.number for mark, w in table.watches().items() if w.since is None}
    if new:
        _search(store, new, approved_at)


def _search(store: Store, new: Mapping[Mark, int], approved_at: Mapping[Mark, int]) -> None:
    table, sessions = Sightings(store.db), store.sessions.all()
    wanted = {mark: _to_search(sessions, mark.scope, approved_at.get(mark, 0)) for mark in new}
    seen, gone = _read_again(store, new, chain.from_iterable(wanted.values()))
    by_signature = _from_signatures(table, new) if gone else {}
    with store.db.transaction():
        # The owner may have forgotten a session, or retired a learning, during the reading.
        known, watches = {session.number for session in store.sessions.all()}, table.watches()
        for mark, number in new.items():
            if mark not in watches or watches[mark].number != number:
                continue
            lost = gone & known & {session.number for session in wanted[mark]}
            # Text that no signature has ever held may just lie outside signatures, so its absence
            # from them says nothing.
            if number in by_signature:
                seen[number] = [row for row in seen[number] if row.session not in lost]
                seen[number] += [row for row in by_signature[number] if row.session in lost]
                lost = set()
            table.add(row for row in seen[number] if row.session in known)
            cut = len(wanted[mark]) >= BASELINE_SESSIONS
            table.searched(number, wanted[mark][0].started if cut else 0, lost)


def _to_search(sessions: Sequence[Session], scope: str, approved_at: int) -> list[Session]:
    within = [session for session in sessions if scope in (GLOBAL, session.project)]
    before = sum(session.started < approved_at for session in within)
    return within[max(before - BASELINE_SESSIONS, 0) :]


def _read_again(
    store: Store, marks: Mapping[Mark, int], sessions: Iterable[Session]
) -> tuple[defaultdict[int, list[Sighting]], set[int]]:
    """The sightings by mark, and the sessions of which some transcript is gone."""
    copies, numbers = Copies(store), {session.number for session in sessions}
    watch_list = msgspec.json.encode([(number, mark) for mark, number in marks.items()]).decode()
    seen, gone = defaultdict[int, list[Sighting]](list), set()
    # In the order of first reading, so that what a fork copied stays with its original.
    for swept in sorted(store.sessions.transcripts(), key=lambda swept: swept.session.number):
        session = swept.session
        finder = _finder(watch_list, session.project)
        if session.number not in numbers or finder is None:
            continue
        try:
            events = transcripts.read(copies.readable(swept.path) or swept.path)
            for row in _sightings(finder, session.number, events):
                seen[row.mark].append(row)
        except transcripts.UNREADABLE:
            gone.add(session.number)
    return seen, gone


def _from_signatures(table: Sightings, marks: Mapping[Mark, int]) -> dict[int, list[Sighting]]:
    """Rollups keep no order, so the times only tell a first failure from its repeats."""
    in_error = lru_cache(None)(Finder((n, mark) for mark, n in marks.items()).in_error)
    found = defaultdict[int, list[Sighting]](list)
    for session, signature, times in table.signatures():
        for mark in in_error(signature):
            for _ in range(times):
                order = len(found[mark])
                key = _key(f"{session}:{order}")
                found[mark].append(Sighting(mark, key, session, "", "", order, order))
    return found


@lru_cache(maxsize=64)
def _finder(watch_list: str, project: str) -> Finder | None:
    marks = msgspec.json.decode(watch_list, type=list[tuple[int, Mark]])
    marks = [(number, mark) for number, mark in marks if mark.scope in (GLOBAL, project)]
    return Finder(marks) if marks else None


def _sightings(finder: Finder, session: int, events: Iterable[Event]) -> list[Sighting]:
    rows = []
    for event in events:
        if type(event) is Call and event.answered and not event.stopped:
            marks, name, end = finder.in_call(event), event.id, event.at + event.millis / 1000
        elif type(event) is Turn:
            marks, name, end = finder.in_turn(event), event.alias or event.uuid, event.at
        else:
            continue
        for mark in marks:
            who = event.agent, event.agent_type.lower()
            rows.append(Sighting(mark, _key(name), session, *who, event.at, end))
    return rows


def _always_on(store: Store, project: str) -> dict[str, str]:
    """By id, each line that the always-on block can hold. It names no ids itself."""
    rows = store.db.execute(
        """SELECT id, json_extract(body, '$.learning.text') FROM learnings
           WHERE json_extract(body, '$.learning.when.always')
             AND coalesce(json_extract(body, '$.learning.scope'), ?1) IN (?1, ?2)""",
        (GLOBAL, project),
    )
    return {name: f"- {text}" for name, text in rows}


def _exposures(
    session: int, events: Iterable[Event], always: Callable[[], Mapping[str, str]]
) -> list[Exposure]:
    rows = []
    for event in events:
        if type(event) is Injection:
            text, name, stopped = event.text, event.uuid, False
        elif type(event) is Call and event.is_error and event.stopped:
            text, name, stopped = event.output, event.id, True
        else:
            continue
        ours = f"{text[text.find(HEADING) :]}\n" if HEADING in text else ""
        lines = always().items() if ours else ()
        unnamed = {known: len(line) for known, line in lines if f"\n{line}\n" in ours}
        for learning, size in (*transcripts.learnings_in(text), *unnamed.items()):
            rows.append(
                Exposure(learning, _key(name), session, event.agent, event.at, size, stopped)
            )
    return rows


def _key(name: str) -> int:
    return int(sha256(name)[:15], 16)
