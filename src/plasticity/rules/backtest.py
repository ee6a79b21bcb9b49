"""What learnings would have done in the swept sessions that can still be read."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from plasticity.domain import sha256
from plasticity.domain.backtest import FAILED, SUCCEEDED, Backtest, Example, Hits
from plasticity.domain.learning import Learning
from plasticity.runtime.rules import GLOBAL
from plasticity.store import DAY, Store, files
from plasticity.store.archive import Copies
from plasticity.store.database import Table
from plasticity.store.sessions import Session

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_MATCHER = 1  # Raise it when a matcher changes, so that earlier results are not reused.
_CACHE_DAYS = 30
_EXAMPLES = 2  # Of each outcome.
_decode = msgspec.msgpack.Decoder(Hits).decode


class Replays(Table):
    """What earlier backtests found, by trigger and by version of a transcript."""

    def versions(self, readable: Mapping[Path, tuple[int, str]]) -> dict[Path, int]:
        """Number each (session, stamp), and drop what was found in files now changed or gone."""
        query = "SELECT path, version, session, stamp FROM replayed_transcripts"
        found = {}
        with self.db.transaction():
            for name, version, *known in self.db.execute(query).fetchall():
                if readable.get(path := Path(os.fsdecode(name))) == tuple(known):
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


def backtest(store: Store, learnings: Sequence[Learning]) -> list[Backtest]:
    """One pass serves them all, and reads only what is new to one of their triggers."""
    if not learnings:
        return []
    rules = [each.rule() for each in learnings]
    keys = [_key(rule) for rule in rules]
    replayable = {k: r for k, r in zip(keys, rules, strict=True) if r["when"].keys() - {"always"}}
    readable, replays = _readable(store), Replays(store.db)
    sessions = {session.id: session for _, session in readable.values()}
    if replayable:
        _catch_up(store, replayable, readable)
    return [
        _summed(learning, replays.hits(key), sessions)
        for key, learning in zip(keys, learnings, strict=True)
    ]


def _key(rule: "Compiled") -> str:
    text = rule["text"] if "keywords" in rule["when"] else ""
    parts = [_MATCHER, rule["when"], rule["scope"], rule["only"].get("agent"), text]
    return sha256(msgspec.json.encode(parts, order="sorted"))[:16]


def _readable(store: Store) -> dict[Path, tuple[Path, Session]]:
    """By each transcript's own path, the file that holds it now."""
    copies = Copies(store)
    return {
        swept.path: (file, swept.session)
        for swept in store.sessions.transcripts()
        if (file := copies.readable(swept.path))
    }


def _catch_up(
    store: Store, rules: "Mapping[str, Compiled]", readable: Mapping[Path, tuple[Path, Session]]
) -> None:
    replays = Replays(store.db)
    stamps = {
        path: (session.number, ":".join(map(str, files.version(file))))
        for path, (file, session) in readable.items()
    }
    versions, progress = replays.versions(stamps), replays.progress()
    latest = max(versions.values(), default=0)
    behind = [key for key in rules if progress.get(key, 0) < latest]
    found: dict[tuple[str, int], Hits] = {}
    if behind:
        from plasticity.hosts.transcripts import UNREADABLE
        from plasticity.rules.replay import Replay  # Slow to import, and often not needed.

        replay = Replay([{**rules[key], "id": str(n)} for n, key in enumerate(behind)])
        oldest = {rules[key]["scope"]: latest for key in behind}
        for key in behind:
            scope = rules[key]["scope"]
            oldest[scope] = min(oldest[scope], progress.get(key, 0))
        for path, version in versions.items():
            file, session = readable[path]
            if version > min(oldest.get(scope, latest) for scope in (GLOBAL, session.project)):
                try:
                    hits = replay.over(file, session.project)
                except UNREADABLE:
                    continue
                found |= {(behind[number], version): each for number, each in hits.items()}
    replays.save(rules.keys(), latest, found, store.now())
    replays.expire(store.now() - _CACHE_DAYS * DAY)


def _summed(
    learning: Learning, found: list[tuple[str, Hits]], sessions: Mapping[str, Session]
) -> Backtest:
    outcomes: dict[str, str] = {}
    fired: set[str] = set()
    examples: list[Example] = []
    sizes = Counter(session for session, hits in found for _ in hits.outcomes)
    for session, hits in sorted(found, key=lambda each: -sizes[each[0]]):
        # A fork copies calls under the same ids, so a session counts only for calls of its own.
        if hits.outcomes.keys() - outcomes.keys():
            fired.add(session)
            examples += hits.examples
        outcomes |= {name: each or outcomes.get(name, "") for name, each in hits.outcomes.items()}
    # As in the sweep, a subagent's file without its parent's is no session, though it can fire.
    whole = {name for name, each in sessions.items() if each.has_main}
    if learning.when.always:
        fired = {name for name in whole if learning.scope in (GLOBAL, sessions[name].project)}
    counts = Counter(outcomes.values())
    newest = list({each.text: each for each in sorted(examples, key=lambda e: -e.at)}.values())
    return Backtest(
        sessions=max(len(whole), len(fired)),
        fired_in_sessions=len(fired),
        failed_calls=counts[FAILED],
        successful_calls=counts[SUCCEEDED],
        other_firings=counts[""],
        on_calls=learning.when.on_tools or bool(learning.when.error),
        examples=tuple(
            example
            for outcome in (FAILED, SUCCEEDED, "")
            for example in [each for each in newest if each.outcome == outcome][:_EXAMPLES]
        ),
    )
