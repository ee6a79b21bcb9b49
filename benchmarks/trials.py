"""Simulates trials with the product's own assignment and verdict code. Seeded, so not timed."""

import random
import statistics
from collections import Counter, deque
from collections.abc import Callable, Iterator

from benchmarks.harness import report
from plasticity.features.impact.sequential import Look, looks
from plasticity.runtime.rules import held_back

WINDOW = 20


def arms(rng: random.Random, sessions: int) -> Iterator[bool]:
    seed = f"{rng.getrandbits(64):016x}"
    return (held_back(seed, f"{rng.getrandbits(128):032x}") for _ in range(sessions))


def last_look(sessions) -> Look:
    return deque(looks(sessions), maxlen=1)[0]


def selected(rng: random.Random) -> tuple[float, int]:
    """An error's true rate and its recent count, given that it has lately been frequent."""
    while True:
        rate = rng.uniform(0.05, 0.5)
        recent = sum(rng.random() < rate for _ in range(WINDOW))
        if recent >= WINDOW * 0.3:
            return rate, recent


def useless(rng: random.Random, sessions: int) -> Look:
    rate, _ = selected(rng)
    return last_look((held, rng.random() < rate) for held in arms(rng, sessions))


def fading(rng: random.Random, sessions: int) -> Look:
    """A useless learning whose error goes away by itself."""
    rate, _ = selected(rng)
    numbered = enumerate(arms(rng, sessions))
    return last_look((held, rng.random() < rate * 0.99**n) for n, held in numbered)


def resumed(rng: random.Random, sessions: int) -> Look:
    """A useless learning, where half of the failures come up to 40 sessions late."""
    rate, _ = selected(rng)
    history = [
        (held, rng.random() < rate, n + rng.choice((0, rng.randint(1, 40))))
        for n, held in enumerate(arms(rng, sessions))
    ]
    for now in range(10, sessions + 1, 10):
        look = last_look((held, failed and at < now) for held, failed, at in history[:now])
        if look.verdict != "too-early":
            break
    return look


def effect(without: float, given: float) -> Callable[[random.Random, int], Look]:
    def run(rng: random.Random, sessions: int) -> Look:
        rates = {True: without, False: given}
        return last_look((held, rng.random() < rates[held]) for held in arms(rng, sessions))

    return run


def simulate(trial, sessions: int, runs: int) -> tuple[Counter[str], float]:
    """The share of runs with each verdict, and the median length."""
    rng = random.Random(1)
    ends = [trial(rng, sessions) for _ in range(runs)]
    shares = Counter({name: n / runs for name, n in Counter(e.verdict for e in ends).items()})
    return shares, statistics.median(end.given.sessions + end.held.sessions for end in ends)


def seems_halved(runs: int) -> float:
    """What a before-and-after comparison would have said of the useless learnings."""
    rng = random.Random(1)
    errors = (selected(rng) for _ in range(runs))
    after = ((sum(rng.random() < rate for _ in range(WINDOW)), before) for rate, before in errors)
    return sum(2 * count <= before for count, before in after) / runs


def main() -> None:
    report("Useless, and seems to halve its error after approval", f"{seems_halved(2000):.1%}")
    for title, trial, sessions, runs, verdict, target in (
        ("Useless", useless, 1000, 2000, "helps", "at most 5%"),
        ("Useless, error fades", fading, 300, 2000, "helps", "at most 5%"),
        ("Useless, failures come late", resumed, 120, 1000, "helps", "at most 5%"),
        ("45% to 10%", effect(0.45, 0.1), 120, 2000, "helps", "at least 85%"),
        ("10% to 45%", effect(0.1, 0.45), 120, 1000, "harms", ""),
        ("45% to 30%", effect(0.45, 0.3), 1000, 500, "no-effect", ""),
        ("45% to 45%", effect(0.45, 0.45), 1000, 500, "no-effect", ""),
        ("10% to 2%", effect(0.1, 0.02), 1000, 500, "helps", ""),
    ):
        shares, length = simulate(trial, sessions, runs)
        work = f"{title}: `{verdict}` within {sessions:,} sessions"
        report(work, f"{shares[verdict]:.1%}, median {length:.0f}", target)


if __name__ == "__main__":
    main()
