"""What a spoke has yet to send, and the batches that wait for the hub's acknowledgment."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.learning import Learning
from plasticity.domain.lesson import Lesson
from plasticity.features.sync.folder import Key, SharedFolder
from plasticity.features.sync.records import (
    Acknowledgment,
    Membership,
    SessionTotals,
    SpokeBatch,
    SyncReport,
)
from plasticity.store import Store
from plasticity.store.database import Table

_ROWS = 200  # Of each kind in one batch.
_FOREIGN = "(SELECT id FROM foreign_sessions JOIN sessions ON number = session)"
_decode = msgspec.json.Decoder(Learning).decode


class Outbox(Table):
    def send_everything(self) -> None:
        """For a hub that has none of this machine's findings."""
        with self.db.transaction():
            for query in (
                f"SELECT 'session', id, '' FROM sessions WHERE id NOT IN {_FOREIGN}",
                f"SELECT 'evidence', candidate, uuid FROM evidence WHERE session NOT IN {_FOREIGN}",
                """SELECT 'lesson', id, '' FROM lessons WHERE NOT superseded AND
                   coalesce(session, 0) NOT IN (SELECT session FROM foreign_sessions)""",
            ):
                self.db.execute(f"INSERT OR IGNORE INTO unsent {query}")

    def has_unsent(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM unsent").fetchone())

    def take(self, name: str) -> SpokeBatch:
        """The next batch. `hold` it in the same transaction, as its rows now count as sent."""
        sessions = [s for key, _ in self._next("session") for s in self._session(key)]
        candidates = self._candidates(self._next("evidence"))
        lessons = [lesson for key, _ in self._next("lesson") for lesson in self._lesson(key)]
        used = {session.project for session in sessions} | {lesson.scope for lesson in lessons}
        used |= {sighting.project for candidate in candidates for sighting in candidate.evidence}
        names = self.db.execute("SELECT id, substr(name, 1, 200) FROM projects")
        return SpokeBatch(
            name=name,
            projects={project: title for project, title in names if project in used},
            sessions=tuple(sessions),
            candidates=tuple(candidates),
            lessons=tuple(lessons),
            forgotten=tuple(key for key, _ in self._next("forgotten")),
        )

    def hold(self, name: str, content: bytes) -> None:
        self.db.execute("INSERT INTO outbox VALUES (?, ?)", (name, content))

    def held(self) -> dict[str, bytes]:
        return dict(self.db.execute("SELECT name, content FROM outbox ORDER BY rowid"))

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM outbox").fetchone()[0])

    def release(self, names: Iterable[str]) -> int:
        with self.db.transaction():
            rows = [(name,) for name in names]
            return max(self.db.executemany("DELETE FROM outbox WHERE name = ?", rows).rowcount, 0)

    def _next(self, kind: str) -> list[tuple[str, str]]:
        query = "SELECT key, uuid FROM unsent WHERE kind = ? LIMIT ?"
        rows = self.db.execute(query, (kind, _ROWS)).fetchall()
        done = [(kind, *row) for row in rows]
        self.db.executemany("DELETE FROM unsent WHERE kind = ? AND key = ? AND uuid = ?", done)
        return rows

    def _session(self, name: str) -> list[SessionTotals]:
        totals = """SELECT number, project, attended, has_main, max(started, 0), max(ended, 0),
                      owner_turns, corrections FROM sessions WHERE id = ?"""
        calls = """SELECT max(day, 0), substr(tool, 1, 200), substr(program, 1, 200),
                     substr(agent_type, 1, 200), calls, errors, max(millis, 0)
                   FROM rollups WHERE session = ?"""
        errors = """SELECT max(day, 0), substr(tool, 1, 200), substr(program, 1, 200),
                      substr(signature, 1, 2000), errors, max(millis, 0)
                    FROM error_rollups WHERE session = ?"""
        found = []
        for number, project, attended, has_main, *rest in self.db.execute(totals, (name,)):
            rest += [tuple(self.db.execute(query, (number,))) for query in (calls, errors)]
            found.append(SessionTotals(name[:200], project, bool(attended), bool(has_main), *rest))
        return found

    def _candidates(self, sightings: list[tuple[str, str]]) -> list[Candidate]:
        evidence, columns = defaultdict(list), ", ".join(Evidence.__struct_fields__)
        query = f"SELECT {columns} FROM evidence WHERE candidate = ? AND uuid = ?"
        for key, uuid in sightings:
            for row in self.db.execute(query, (key, uuid)):
                evidence[key].append(Evidence(*row))
        query = "SELECT kind, draft, strength, needs, source FROM candidates WHERE key = ?"
        return [
            Candidate(key, kind, _decode(draft) if draft else None, tuple(found), *rest)
            for key, found in evidence.items()
            for kind, draft, *rest in self.db.execute(query, (key,))
        ]

    def _lesson(self, name: str) -> list[Lesson]:
        rows = self.db.execute(
            """SELECT text, subject, scope, at, coalesce(s.id, '') FROM lessons l
               LEFT JOIN sessions s ON number = session WHERE l.id = ?""",
            (name,),
        )
        return [Lesson(text=t, subject=s, scope=p, at=at, session=n) for t, s, p, at, n in rows]


def send(store: Store, folder: SharedFolder, key: Key, report: SyncReport) -> None:
    """The database decides what the outbox holds, so any crash or damage is put right here."""
    outbox, hub = Outbox(store.db), Membership(store.db).hub
    answer = folder.find(folder.acknowledgment(hub, key.id), hub, Acknowledgment)
    if answer and answer.spoke == key.id:
        report.acknowledged = outbox.release(answer.batches)
        for name in set(answer.batches).intersection(folder.batches(key.id)):
            folder.delete(folder.batch(key.id, name))
    while outbox.has_unsent():
        # Random, as a counter would repeat after the database is restored from a backup.
        name = time.strftime(f"%Y%m%d-%H%M%S-{os.urandom(6).hex()}.json", time.gmtime(store.now()))
        with store.db.transaction():
            outbox.hold(name, key.seal(outbox.take(name)))
        report.sent += 1
    for name, content in outbox.held().items():
        folder.write(folder.batch(key.id, name), content)
