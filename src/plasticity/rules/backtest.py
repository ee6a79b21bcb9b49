"""What learnings would have done in the swept sessions that can still be read."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from os.path import basename
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from plasticity.domain import sha256
from plasticity.domain.backtest import FAILED, SUCCEEDED, Backtest, Hits
from plasticity.domain.learning import Learning
from plasticity.runtime.rules import GLOBAL
from plasticity.store import DAY, Store, files
from plasticity.store.archive import Copies
from plasticity.store.database import Table
from plasticity.store.sessions import Session

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

WRITTEN_AT = "written_at"  # A key of `Learning.meta`.
_CACHE_DAYS = 30
_EXAMPLES = 2  # Of each outcome.
_decode = msgspec.msgpack.Decoder(Hits).decode


class Replays(Table):
    """What earlier backtests found, by trigger and by version of a session's transcripts."""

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


class Replayed(NamedTuple):
    """What one learning met in the sessions that count for it."""

    hits: Hits
    sessions: int
    broken_in: int


def histories(
    store: Store,
    learnings: Sequence[Learning],
    counts: Callable[[Learning, Session], bool],
) -> list[Replayed]:
    """One pass serves them all, and reads only what is new to one of their triggers."""
    rules = list(map(_counted, learnings))
    keys = [_key(rule) for rule in rules]
    replayable = {k: r for k, r in zip(keys, rules, strict=True) if r["when"].keys() - {"always"}}
    readable, replays = _readable(store), Replays(store.db)
    if replayable:
        _catch_up(store, replayable, readable)
    found = []
    for key, learning in zip(keys, learnings, strict=True):
        sessions = {s.id: s for s, _ in readable.values() if counts(learning, s)}
        # As in the sweep, a subagent's file without its parent's is no session, though it can fire.
        whole = [session for session in sessions.values() if session.has_main]
        total, parts = Hits(), [hits for name, hits in replays.hits(key) if name in sessions]
        broken_in = sum(map(total.add, sorted(parts, key=lambda hits: -len(hits.broken))))
        if learning.when.always and not learning.when.check:
            broken_in = sum(learning.scope in (GLOBAL, session.project) for session in whole)
        found.append(Replayed(total, max(len(whole), broken_in), broken_in))
    return found


def backtest(store: Store, learnings: Sequence[Learning]) -> list[Backtest]:
    if not learnings:
        return []
    hosts: dict[int, str] = {}
    if any(learning.only.host for learning in learnings):
        from plasticity.hosts.transcripts import hosts_by_session

        hosts = hosts_by_session(store)

    def counts(learning: Learning, session: Session) -> bool:
        named = learning.only.host
        return _counts(learning, session) and (not named or hosts.get(session.number) in named)

    return list(map(_summed, learnings, histories(store, learnings, counts)))


def written_at(learning: Learning) -> int:
    """When its line was written into an instruction file. Earlier sessions could not know it."""
    written = str(learning.meta.get(WRITTEN_AT, ""))
    return int(written) if written.isdecimal() else 0


def _counts(learning: Learning, session: Session) -> bool:
    in_reach = not learning.when.check or learning.scope in (GLOBAL, session.project)
    return in_reach and (not learning.meta or session.started >= written_at(learning))


def _counted(learning: Learning) -> "Compiled":
    """Beside a check, the triggers that only deliver its text are left out."""
    rule = learning.rule()
    return {**rule, "when": {"check": rule["when"]["check"]}} if learning.when.check else rule


def _key(rule: "Compiled") -> str:
    text = rule["text"] if "keywords" in rule["when"] else ""
    parts = [_matcher(), rule["when"], rule["scope"], rule["only"], text]
    return sha256(msgspec.json.encode(parts, order="sorted"))[:16]


@cache
def _matcher() -> str:
    """Changes with the code that gives the verdicts, so that earlier results are not reused."""
    package = Path(__file__).parents[1]
    sources = [*package.glob("runtime/**/*.py"), *package.glob("hosts/**/reader.py")]
    sources += [package / "rules/replay.py", package / "rules/doubts.py"]
    return sha256(repr([*map(files.version, sorted(sources))]))


_Readable = Mapping[str, tuple[Session, dict[str, tuple[int, ...]]]]
"""By the path of a session's own transcript: the session, and each file that holds it now with its
version. Paths are text, as making thousands of `Path`s costs more than looking at the files."""


def _readable(store: Store) -> _Readable:
    copies, own_paths = Copies(store), dict[int, str]()
    found: dict[str, tuple[Session, dict[str, tuple[int, ...]]]] = {}
    swept = store.sessions.transcripts()
    for live, session, *_ in sorted(swept, key=lambda s: s.session.id not in basename(s.location)):
        file, version = live, files.version(live)
        if not version and (copy := copies.copy_of(Path(live))):
            file, version = str(copy), files.version(copy)
        if version:
            own = own_paths.setdefault(session.number, live)
            found.setdefault(own, (session, {}))[1][file] = version
    return found


def _catch_up(store: Store, rules: "Mapping[str, Compiled]", readable: _Readable) -> None:
    replays = Replays(store.db)
    stamps = {
        path: (session.number, sha256(repr([*held.values()]))[:16])
        for path, (session, held) in readable.items()
    }
    versions, progress = replays.versions(stamps), replays.progress()
    latest = max(versions.values(), default=0)
    behind = {key: rule for key, rule in rules.items() if progress.get(key, 0) < latest}
    found: dict[tuple[str, int], Hits] = {}
    if behind:
        from plasticity.rules.batch import Task, replay_all  # Slow to import, and seldom needed.

        tasks = []
        for path, version in versions.items():
            session, held = readable[path]
            reached = (
                k for k, rule in behind.items() if rule["scope"] in (GLOBAL, session.project)
            )
            if due := tuple(key for key in reached if progress.get(key, 0) < version):
                size = sum(state[0] for state in held.values() if state)
                tasks.append(Task(size, version, session.id, [*map(Path, held)], due))
        with store.progress_of("Replaying sessions") as tell:
            found = replay_all(behind, tasks, tell)
    replays.save(rules.keys(), latest, found, store.now())
    replays.expire(store.now() - _CACHE_DAYS * DAY)


def _is_about_outcomes(learning: Learning) -> bool:
    """Whether it matters how the calls ended. It does not to advice on a step or a kind of file."""
    when = learning.when
    if when.error or when.check or learning.action != "remind":
        return when.on_tools or bool(when.error)
    any_file = not when.command and any("*" in glob.rpartition("/")[2] for glob in when.path)
    return when.on_tools and not any_file and not learning.prevents.correction


def _summed(learning: Learning, history: Replayed) -> Backtest:
    hits = history.hits
    counts, rate = Counter(hits.outcomes.values()), hits.rate()
    newest = list({each.text: each for each in hits.latest()[::-1] if each.text}.values())
    newest.sort(key=lambda example: -example.at)
    if not (on_calls := _is_about_outcomes(learning)) and not learning.when.check:
        newest = [msgspec.structs.replace(example, outcome="") for example in newest]
    return Backtest(
        sessions=history.sessions,
        fired_in_sessions=history.broken_in,
        failed_calls=counts[FAILED],
        successful_calls=counts[SUCCEEDED],
        other_firings=counts[""],
        on_calls=on_calls,
        examples=tuple(
            example
            for outcome in (FAILED, SUCCEEDED, "")
            for example in [each for each in newest if each.outcome == outcome][:_EXAMPLES]
        ),
        chances=rate.chances if learning.when.check else None,
        broken=rate.broken if learning.when.check else 0,
        cannot_tell=len(hits.cannot_tell),
    )
