"""Nothing is lost or counted twice, whatever the sync tool and the power do."""

import os
import random

import pytest

from plasticity.features.sync.feature import sync
from plasticity.features.sync.folder import Key
from plasticity.features.sync.records import Spokes
from plasticity.learn import owner
from plasticity.review.apply import apply
from plasticity.store.lean_log import LeanLog
from tests.support import faults, fleet

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")


class Carrier:
    """Moves files between each machine's copy of the folder, badly."""

    def __init__(self, chance, machines):
        self.chance, self.machines = chance, machines
        self.versions = []  # Every version of every file, and every deletion, ever seen.

    def written(self, machine):
        """A machine's copy is the truth for its own files."""
        own = machine.home / "shared/machines" / Key.of(machine.paths.state).id
        return {p.relative_to(own.parent): p.read_bytes() for p in own.rglob("*.json")}

    def look(self):
        for machine in self.machines:
            files = self.written(machine)
            gone = dict.fromkeys(path for m, path, _ in self.versions if m is machine)
            for path, content in sorted((gone | files).items()):
                if (machine, path, content) not in self.versions:
                    self.versions.append((machine, path, content))

    def meddle(self):
        """Deliver some versions, recent or long gone, in any order, and not always whole."""
        self.look()
        for _ in range(self.chance.randrange(12)):
            pool = self.versions[-8:] if self.chance.random() < 0.7 else self.versions
            writer, path, content = self.chance.choice(pool)
            fault = self.chance.random()
            if content and fault < 0.2:
                content = content[: self.chance.randrange(len(content))]
            elif content and fault < 0.3:
                path = path.with_suffix(".sync-conflict-20260101-000000-ABCDEFG.json")
            self.put(
                self.chance.choice([m for m in self.machines if m is not writer]), path, content
            )

    def heal(self):
        self.look()
        for writer in self.machines:
            files = self.written(writer)
            for path in {path for machine, path, _ in self.versions if machine is writer}:
                for reader in set(self.machines) - {writer}:
                    self.put(reader, path, files.get(path))

    def put(self, reader, path, content):
        path = reader.home / "shared/machines" / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True) if content is None else path.write_bytes(content)


def assert_whole(hub, spokes, calls, corrections):
    assert LeanLog(hub.store.db).calls() == calls
    assert sum(each.corrections for each in hub.store.sessions.all()) == corrections
    listed = [each for each in hub.store.candidates.listed() if each.kind == "correction"]
    assert sum(len(each.evidence) for each in listed) == corrections
    assert not any(each.violations for each in Spokes(hub.store.db).all())
    for spoke in spokes:
        assert fleet.in_force(spoke) == fleet.in_force(hub)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in (1, 2, 3))]
)
@pytest.mark.slow
def test_delays_copies_truncation_and_kills_lose_and_double_nothing(seed, machine, new_machine):
    chance, hub, spokes = random.Random(seed), machine, [new_machine("a"), new_machine("b")]
    fleet.start(hub, hub.home / "shared")
    carrier = Carrier(chance, [hub, *spokes])
    for spoke in spokes:
        for path, content in carrier.written(hub).items():
            carrier.put(spoke, path, content)
        fleet.join(spoke, spoke.home / "shared")
    scripts, calls, corrections, taught = [], 0, 0, set()

    for number in range(45):
        event, spoke = chance.random(), chance.choice(spokes)
        if event < 0.2:
            scripts.append((spoke, fleet.correct(spoke)))
            calls, corrections = calls + 1, corrections + 1
        elif event < 0.35 and scripts:
            spoke, script = chance.choice(scripts)  # A resumed session, whose totals grow.
            script.bash("ls").save()
            fleet.read(spoke)
            calls += 1
        elif event < 0.5:
            hub.learn(f"hub-{number % 4}", "when: always", f"Version {number}.")
        elif event < 0.6 and (names := sorted(n for n in fleet.in_force(hub) if "hub" in n)):
            apply(hub.store, [owner.retire(hub.store, chance.choice(names))], "test")
        elif event < 0.68:
            spoke.learn(f"own-{number}", "when: always", f"Taught {number}.")
            taught.add(f"own-{number}")
        carrier.meddle()
        side = chance.choice([hub, spoke])
        if chance.random() < 0.4:
            faults.run_with_fault(side, ["sync"], faults.kill, chance.randrange(12))
        else:
            assert not sync(side.store).error

    for turn in range(6):
        if turn == 3:
            hub.approve(*taught, "none")
        carrier.heal()
        fleet.settle(hub, *spokes, rounds=1)
    assert_whole(hub, spokes, calls, corrections)
    assert taught <= fleet.in_force(hub).keys()
    assert not [path for each in spokes for path in carrier.written(each) if "outbox" in path.parts]
