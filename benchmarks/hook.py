"""Each hook that delivers, shell and launcher included, against the bare interpreter."""

import json

from benchmarks.harness import Words, against_bare, made_up_learnings, put_in_force, report, sandbox
from plasticity.domain.lesson import Lesson
from plasticity.features.lessons.feature import publish_lessons
from plasticity.install.launcher import COMMAND
from plasticity.store.lessons import Lessons


def measure(count: int, target: float) -> None:
    words = Words()
    learnings = made_up_learnings(count, words)
    prompt = f"{words.sentence(20)} {' '.join(learnings[20].when.keywords)}"
    events = {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": prompt},
        "SubagentStart": {"agent_id": "a1", "agent_type": "Explore"},
        "PreToolUse": {"tool_name": "Agent", "tool_input": {"prompt": prompt}},
    }
    with sandbox() as machine:
        put_in_force(machine.install(), learnings)
        facts = [
            Lesson(text=words.sentence(14), subject=" ".join(words.take(3)), at=n)
            for n in range(10_000)
        ]
        Lessons(machine.store.db).add(facts, 0)
        publish_lessons(machine.store)
        for event, fields in events.items():
            said = json.dumps(machine.hook(event, **fields))
            if "rule-" not in said and learnings[0].text not in said:  # Always on, it has no id.
                raise SystemExit(f"{event} delivered nothing")
            payload = {"hook_event_name": event, "cwd": str(machine.project), **fields}

            # A new session each time, so that every run really delivers.
            def stdin(number: int, payload: dict[str, object] = payload) -> bytes:
                return json.dumps({"session_id": f"s{number}", **payload}).encode()

            ratio, bare = against_bare(COMMAND, machine.env, stdin)
            figure = f"{ratio:.2f} x {bare * 1000:.1f} ms"
            report(f"{event}, {count:,} learnings, 10,000 lessons", figure, f"at most {target}")


def main() -> None:
    measure(1_000, 1.5)
    measure(10_000, 2)


if __name__ == "__main__":
    main()
