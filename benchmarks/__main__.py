"""Runs the benchmarks, each in a process and a throwaway home of its own."""

import argparse
import subprocess
import sys
from pathlib import Path

SPEED = ("hook", "hosts", "guards", "checks", "commands", "teaching", "digest", "sweep", "replay")
ON_A_HISTORY = ("sweep", "replay")
OTHERS = ("growing", "page", "sync", "year", "trials")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--all", action="store_true", help=f"also: {', '.join(OTHERS)}")
    parser.add_argument("--corpus", type=Path, help="sweep copies of this projects/ folder")
    parser.add_argument("--quick", action="store_true", help="sweep 200 MB only")
    given = parser.parse_args()
    sweep = ["--megabytes", "200"] if given.quick else []
    sweep += ["--corpus", str(given.corpus)] if given.corpus else []
    failed = False
    for name in (*SPEED, *(OTHERS if given.all else ())):
        print(f"\n{name}", flush=True)
        command = [
            sys.executable,
            "-m",
            f"benchmarks.{name}",
            *(sweep if name in ON_A_HISTORY else ()),
        ]
        failed |= subprocess.call(command) != 0
    return failed


sys.exit(main())
