"""How long the review page takes to answer with 1,000 learnings and 300 proposals."""

import statistics
import time

from benchmarks.harness import Words, made_up_learnings, put_in_force, report, sandbox
from plasticity.hosts.claude import sample
from plasticity.jobs.sweep import sweep
from plasticity.review.queue import refresh
from tests.web.conftest import Visitor


def main() -> None:
    words = Words()
    with sandbox() as machine:
        sample.write(machine.paths.transcripts, time.time())
        sweep(machine.store, machine.paths.transcripts)
        put_in_force(machine, made_up_learnings(1000, words))
        for number in range(300):
            keywords = ", ".join(words.take(3))
            machine.write(f"new-{number}", f"when: {{keywords: [{keywords}]}}", words.sentence(14))
        first, owner = refresh(machine.store).proposals[0], Visitor(machine)
        mark = {"proposal": first.id, "hash": first.hash, "verdict": "approve"}
        requests = {
            "digest": lambda: owner.get("/"),
            "one decision": lambda: owner.post("/decisions", {"decisions": [mark]}),
            "learnings, searched": lambda: owner.get("/learnings?q=ba"),
            "insights": lambda: owner.get("/insights"),
        }
        for name, request in requests.items():
            times = []
            for _ in range(5):
                start = time.process_time()
                assert request().status_code == 200
                times.append(time.process_time() - start)
            report(f"Page: {name}", f"{1000 * statistics.median(times):.0f} ms of CPU")


if __name__ == "__main__":
    main()
