"""The lessons. After a change, let the features `reindex`."""

from collections.abc import Iterable

import msgspec

from plasticity.domain.lesson import Lesson
from plasticity.store.database import Freshness, MetaKey, Table

INDEX_STATE = MetaKey[Freshness]("lesson-index", "")


class Lessons(Table):
    def add(self, lessons: Iterable[Lesson], now: int) -> int:
        """Return how many are new. Pass each through `safety.untrusted.admit` first.

        A repeat only moves the date, and of those that say one thing the newest holds, in
        whatever order they arrive.
        """
        added = 0
        with self.db.transaction():
            for lesson in lessons:
                name, topic, frame = lesson.id, lesson.topic, lesson.frame
                if self._has("forgotten_lessons", name):
                    continue
                added += not self._has("lessons", name)
                fields = (lesson.scope, lesson.subject, lesson.text, lesson.at, lesson.machine)
                self.db.execute(
                    """INSERT INTO lessons VALUES (?1, ?2, ?3, ?4, ?5, ?6,
                         (SELECT number FROM sessions WHERE id = ?7), ?8, ?9, 0, ?10)
                       ON CONFLICT (id) DO UPDATE SET at = ?5, machine = ?6, topic = ?8,
                         session = excluded.session, superseded = 0, kept = ?10 WHERE ?5 >= at""",
                    (name, *fields, lesson.session, topic, frame, now),
                )
                self.db.execute(
                    """UPDATE lessons SET superseded = 1 WHERE (topic = ?2 OR frame = ?3) AND id !=
                         (SELECT id FROM lessons WHERE topic = ?2 OR frame = ?3
                          ORDER BY at DESC, id = ?1 DESC LIMIT 1)""",
                    (name, topic, frame),
                )
                self.db.set(INDEX_STATE, "stale")
        return added

    def all(self, superseded: bool = False) -> list[Lesson]:
        """Newest first."""
        return self._select("? OR NOT superseded", superseded)

    def kept_since(self, moment: int) -> list[Lesson]:
        """The current ones that this database gained or saw again at or after `moment`."""
        return self._select("NOT superseded AND kept >= ?", moment)

    def count(self) -> int:
        query = "SELECT count(*) FROM lessons WHERE NOT superseded"
        return int(self.db.execute(query).fetchone()[0])

    def forget(self, name: str) -> bool:
        """Remove it for good, and return whether it was there."""
        with self.db.transaction():
            if found := self.db.execute("DELETE FROM lessons WHERE id = ?", (name,)).rowcount:
                self.db.execute("INSERT OR IGNORE INTO forgotten_lessons VALUES (?)", (name,))
        return bool(found)

    def forget_project(self, project: str) -> None:
        """Those of its lessons that came from no session here. The rest go with their session."""
        self.db.execute("DELETE FROM lessons WHERE scope = ? AND session IS NULL", (project,))

    def _has(self, table: str, name: str) -> bool:
        return bool(self.db.execute(f"SELECT 1 FROM {table} WHERE id = ?", (name,)).fetchone())

    def _select(self, condition: str, value: int) -> list[Lesson]:
        rows = self.db.execute(
            f"""SELECT text, subject, scope, at, coalesce(s.id, ''), l.machine, superseded
                FROM lessons l LEFT JOIN sessions s ON number = session
                WHERE {condition} ORDER BY at DESC, l.id""",
            (value,),
        )
        named = [dict(zip(Lesson.__struct_fields__, row, strict=True)) for row in rows]
        return msgspec.convert(named, list[Lesson], strict=False)
