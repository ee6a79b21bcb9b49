"""The audit: how many sampled candidates the owner marks as real, and what they cost."""

import os
from dataclasses import dataclass

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.candidate import Candidate
from plasticity.store import Store
from plasticity.store.database import MetaKey

SESSIONS = 20
GATE = 0.7
_SEED = MetaKey("audit-seed", "")
_SESSIONS = MetaKey("audit-sessions", "")


@dataclass(frozen=True)
class Sampled:
    candidate: Candidate
    real: bool | None
    """None until the owner has marked it."""


@dataclass(frozen=True)
class AuditReport:
    source: str
    """`model`, or `detector` where no model has found a candidate."""
    sessions: int
    candidates: int
    marked: int
    real: int
    share_real: float | None
    gate: float
    verdict: str
    """`pass`, `fail`, or `incomplete` while the unmarked candidates could still decide it."""
    calls: int
    valid_answers: int
    dropped: int
    """Items of valid answers that failed the checks."""
    cost_per_session: float | None


def sample(store: Store) -> list[Sampled]:
    """Every candidate of 20 random sessions. The sample stays as it is until `restart`."""
    listed = store.candidates.listed()
    pool = [candidate for candidate in listed if candidate.source == "model"] or listed
    marks = {key: bool(real) for key, real in store.db.execute("SELECT * FROM marks")}
    seed = store.db.get(_SEED)
    chosen = set(store.db.get(_SESSIONS).split("\n"))
    # Hashes, so that a forgotten session's id is not kept here.
    names = {sha256(f"{seed}{e.session}"): e.session for c in pool for e in c.evidence}
    drawn = sorted(names, key=lambda name: (name not in chosen, name))[:SESSIONS]
    store.db.set(_SESSIONS, "\n".join(drawn))
    sessions = {names[name] for name in drawn}
    found = (c for c in pool if any(e.session in sessions for e in c.evidence))
    return [Sampled(c, marks.get(c.key)) for c in sorted(found, key=lambda c: c.key)]


def mark(store: Store, key: str, real: bool) -> None:
    if not store.candidates.knows(key):
        raise PlasticityError(f"There is no candidate {key!r}. See them with: plasticity audit")
    store.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (key, real))


def restart(store: Store) -> None:
    with store.db.transaction():
        store.db.execute("DELETE FROM marks")
        store.db.set(_SEED, os.urandom(4).hex())
        store.db.set(_SESSIONS, "")


def report(store: Store) -> AuditReport:
    items = sample(store)
    real = sum(item.real is True for item in items)
    marked = sum(item.real is not None for item in items)
    verdict = "incomplete"
    if items and real / len(items) >= GATE:
        verdict = "pass"
    elif items and (real + len(items) - marked) / len(items) < GATE:
        verdict = "fail"
    asked = [row for row in store.extractions.all().values() if row.calls]
    return AuditReport(
        source=items[0].candidate.source if items else "detector",
        sessions=len(store.db.get(_SESSIONS).split()),
        candidates=len(items),
        marked=marked,
        real=real,
        share_real=real / marked if marked else None,
        gate=GATE,
        verdict=verdict,
        calls=sum(row.calls for row in asked),
        valid_answers=sum(row.valid for row in asked),
        dropped=sum(row.dropped for row in asked),
        cost_per_session=sum(row.dollars for row in asked) / len(asked) if asked else None,
    )
