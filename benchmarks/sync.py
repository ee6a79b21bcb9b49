"""A hub's exchange with 50 spokes, on the first days and after a year of daily batches."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Words, made_up_learnings, put_in_force, report, sandbox
from plasticity import features
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.learning import Learning
from plasticity.domain.paths import Paths
from plasticity.domain.session import Observation
from plasticity.features.sync import roles
from plasticity.features.sync.feature import sync
from plasticity.features.sync.folder import Key, SharedFolder
from plasticity.features.sync.outbox import send
from plasticity.features.sync.records import SyncReport
from plasticity.store import DAY, Store
from plasticity.store.lean_log import LeanLog
from plasticity.store.sessions import Session

SPOKES, DAYS, CALLS = 50, 365, 20
WINDOW = 9  # Days whose median stands for the start, and for the end.


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def work_a_day(store: Store, name: str, words: Words, drafts: list[Learning]) -> None:
    """What a sweep would keep of one session with one correction."""
    now, draft = store.now(), words.random.choice(drafts)
    calls = [
        Observation(n, now, "Bash", f"tool{n % 5}", "", True, n == 0, 50, "Exit 1" * (n == 0))
        for n in range(CALLS)
    ]
    evidence = Evidence(session=name, uuid=name, at=now, quote=words.sentence(12))
    with store.db.transaction():
        session = Session(0, name, "global", store.machine, True, True, now, now, 3, 1, now)
        LeanLog(store.db).add(store.sessions.merge(session), calls, {}, now)
        store.candidates.add([Candidate(draft.id, "correction", draft, (evidence,), 0.5)], now)


def only_send(hub: Store, spokes: list[Store], shared: Path, ingest: bool) -> None:
    """A day that is not timed: real batches, without the rest of each spoke's exchange."""
    for spoke in spokes:
        send(spoke, SharedFolder(shared), Key.of(spoke.paths.state), SyncReport())
    if ingest:
        sync(hub)


def main(spoke_count: int = SPOKES, days: int = DAYS) -> None:
    words, moment = Words(), [time.time()]
    learnings = made_up_learnings(60, words)
    with sandbox() as machine:
        hub, shared = machine.store, machine.home / "shared"
        hub.clock = lambda: moment[0]
        put_in_force(machine, learnings[:20])
        roles.become_hub(hub, shared)
        sync(hub)
        spokes = []
        for number in range(spoke_count):
            home = machine.home / f"spoke-{number}"
            paths = Paths(home, home, home / "plasticity", home / "state")
            spokes.append(Store(paths, features.installed, hub.clock))
            roles.join(spokes[-1], shared, roles.hub_to_join(spokes[-1], shared))
        costs: dict[str, list[float]] = {"hub": [], "idle": [], "spoke": []}
        for day in range(days):
            moment[0] += DAY
            for number, spoke in enumerate(spokes):
                work_a_day(spoke, f"{number}-{day}", words, learnings[20:])
            if WINDOW <= day < days - WINDOW - 1:
                only_send(hub, spokes, shared, ingest=day % 7 == 0)
                continue
            each = [cpu_seconds(lambda spoke=spoke: sync(spoke)) for spoke in spokes]
            costs["spoke"].append(statistics.median(each))
            costs["hub"].append(cpu_seconds(lambda: sync(hub)))
            costs["idle"].append(cpu_seconds(lambda: sync(hub)))
        if LeanLog(hub.db).calls() != spoke_count * days * CALLS:
            raise SystemExit("The hub has lost calls, or counted some twice.")
        titles = {
            "hub": f"Hub, {spoke_count} new batches",
            "idle": "Hub, nothing new",
            "spoke": "Spoke, one new batch",
        }
        for name, title in titles.items():
            first, last = (
                statistics.median(c) for c in (costs[name][:WINDOW], costs[name][-WINDOW:])
            )
            work = f"{title}: after {spoke_count * days:,} batches, against new"
            report(work, f"{last / first:.2f} x {first * 1000:.1f} ms CPU", "about 1")
        left = sum(path.is_file() for path in shared.rglob("*"))
        report("Files in the shared folder at the end", f"{left:,}", "3 a spoke, and 2")
        for spoke in spokes:
            spoke.close()


if __name__ == "__main__":
    main()
