"""A backtest of a command beside a count that shares no code with it.

python -m benchmarks.backtest PROJECTS [COMMAND]
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import report, sandbox, seconds
from plasticity.domain.learning import Learning, Trigger
from plasticity.jobs.sweep import sweep
from plasticity.rules.backtest import backtest


def blocks(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.get("type") in ("tool_use", "tool_result"):
        yield value
    elif isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from blocks(child)


def recount(root: Path, command: str) -> tuple[int, int, int, int]:
    """By a plain regex: sessions, calls, calls marked as errors, and others that print `error:`."""
    runs = re.compile(rf"(?:^|[;&|(] *){re.escape(command)}(?!\S)", re.M)
    sessions, errors, piped = {}, set(), set()
    for path in root.rglob("*.jsonl"):
        for line in path.read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                continue
            for block in blocks(record):
                if block.get("is_error"):
                    errors.add(block["tool_use_id"])
                elif "error:" in str(block.get("content")):
                    piped.add(block["tool_use_id"])
                elif block.get("name") == "Bash" and runs.search(block["input"].get("command", "")):
                    sessions.setdefault(block["id"], record.get("sessionId"))
    calls = sessions.keys()
    return len(set(sessions.values())), len(calls), len(errors & calls), len(piped & calls)


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    root, command = Path(sys.argv[1]).resolve(), " ".join(sys.argv[2:]) or "rtk bun"
    learning = Learning(id="guard", text="No.", when=Trigger(command=(command,)))
    with sandbox() as machine:
        sweep(machine.store, root)
        for name in ("first", "repeated"):
            taken = seconds(lambda: backtest(machine.store, [learning]))
            report(f"Backtest of `{command}`, {name}", f"{taken:.3f} s")
        print(backtest(machine.store, [learning])[0].sentence)
    counts = "{} sessions, {} calls: {} marked as errors, {} more that print `error:`"
    print("recount:", counts.format(*recount(root, command)))


if __name__ == "__main__":
    main()
