"""Plasticity's own logs. A line is tab-separated, and starts with its Unix time."""

from pathlib import Path

from plasticity.runtime.startup import append, read
from plasticity.store import files

_MOST_LINES = 10_000


def add(path: Path, now: int, *fields: str) -> None:
    append(str(path), "\t".join([str(now), *(" ".join(field.split()) for field in fields)]) + "\n")


def entries(path: Path, since: int = 0) -> list[str]:
    lines = read(str(path)).splitlines()
    return [line for line in lines if (at := line.split("\t")[0]).isdecimal() and int(at) >= since]


def expire(path: Path, before: int, dry_run: bool) -> int:
    """Drop the lines older than `before`, and the oldest of too many. Returns how many."""
    kept = entries(path, before)[-_MOST_LINES:]
    dropped = len(entries(path)) - len(kept)
    if dropped and not dry_run:
        files.replace(path, "".join(f"{line}\n" for line in kept))
    return dropped
