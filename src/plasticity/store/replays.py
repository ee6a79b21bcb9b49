"""What earlier backtests found, by trigger and by version of a session's transcripts."""

import os
from collections.abc import Collection, Mapping

import msgspec

from plasticity.domain.backtest import Hits
from plasticity.store.database import Table

_decode = msgspec.msgpack.Decoder(Hits).decode


class Replays(Table):
    def versions(self, readable: Mapping[str, tuple[int, str]]) -> dict[str, int]:
        """Number each (session, stamp), and drop what was found in files now changed or gone."""
        query = "SELECT path, version, session, stamp FROM replayed_transcripts"
        found = {}
        with self.db.transaction():
            for name, version, *known in self.db.execute(query).fetchall():
                if readable.get(path := os.fsdecode(name)) == tuple(known):
                    found[path] = version
                else:
                    self.db.execute(
                        "DELETE FROM replayed_transcripts WHERE version = ?", (version,)
                    )
            for path in [path for path in readable if path not in found]:
                rows = self.db.execute(
                    """INSERT INTO replayed_transcripts SELECT NULL, ?1, number, ?3 FROM sessions
                       WHERE number = ?2 RETURNING version""",
                    (os.fsencode(path), *readable[path]),
                )
                found.update((path, version) for (version,) in rows.fetchall())
        return found

    def progress(self) -> dict[str, int]:
        """The last version that each trigger has been replayed over."""
        return dict(self.db.execute("SELECT key, through FROM replayed_triggers"))

    def save(
        self, keys: Collection[str], through: int, found: Mapping[tuple[str, int], Hits], now: int
    ) -> None:
        with self.db.transaction():
            self.db.executemany(
                """INSERT INTO replayed_triggers VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET through = max(through, ?2), used = ?3""",
                [(key, through, now) for key in keys],
            )
            # The session may have been forgotten while its transcript was being read.
            self.db.executemany(
                """INSERT OR REPLACE INTO replay_hits
                   SELECT ?1, version, ?3 FROM replayed_transcripts WHERE version = ?2""",
                [(*place, msgspec.msgpack.encode(hits)) for place, hits in found.items()],
            )

    def hits(self, key: str) -> list[tuple[str, Hits]]:
        """Each with its session's id, oldest session first."""
        rows = self.db.execute(
            """SELECT id, body FROM replay_hits JOIN replayed_transcripts USING (version)
               JOIN sessions ON number = session WHERE key = ? ORDER BY started, ended, id""",
            (key,),
        )
        return [(session, _decode(body)) for session, body in rows]

    def expire(self, before: int) -> None:
        self.db.execute("DELETE FROM replayed_triggers WHERE used < ?", (before,))
