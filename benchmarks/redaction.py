"""What the rule for random-looking values masks in real sessions, and how many it finds.

    python -m benchmarks.redaction FOLDER [--show]

FOLDER holds transcripts. A text counts as masked if this rule alone changes it. `--show` prints
each value in its surroundings, to judge how many are no secret.
"""

import argparse
import random
import string
from collections import Counter
from pathlib import Path
from unittest import mock

from plasticity.domain.events import Call, Turn
from plasticity.hosts import transcripts
from plasticity.safety import passwords
from plasticity.safety.redact import redact

ALPHABETS = {
    "letters and digits": string.ascii_letters + string.digits,
    "lower case and digits": string.ascii_lowercase + string.digits,
    "letters": string.ascii_letters,
    "with symbols": string.ascii_letters + string.digits + "!#$%&*+-_@",
}


def texts(folder: Path) -> set[tuple[str, str]]:
    """The kinds of text that are kept, each once."""
    found = set()
    for path in folder.rglob("*.jsonl"):
        for event in transcripts.read(path):
            if isinstance(event, Turn):
                found.add(("prompts", event.text[:2000]))
            elif isinstance(event, Call):
                found.add(("commands", event.command[:2000]))
                found.add(("errors", event.output[:2000] if event.is_error else ""))
    return {(kind, text) for kind, text in found if text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true")
    options, seen, masked = parser.parse_args(), Counter[str](), Counter[str]()
    for kind, whole in sorted(texts(options.folder)):
        with mock.patch.object(passwords, "spans", lambda *_: ()):
            text = redact(whole)
        spans = list(passwords.spans(text))
        seen[kind] += 1
        masked[kind] += bool(spans)
        for start, end in spans if options.show else ():
            print(kind, ascii(text[max(start - 40, 0) : start]), text[start:end])
    for kind, total in seen.items():
        print(f"{kind}: {masked[kind]} of {total:,} masked")
    draw = random.Random(0)
    for name, alphabet in ALPHABETS.items():
        for size in (8, 12, 20):
            values = ["".join(draw.choices(alphabet, k=size)) for _ in range(500)]
            gone = sum(value[1:-1] not in redact(f"use {value} to log in") for value in values)
            print(f"{size} characters, {name}: {gone / len(values):.0%} found")


if __name__ == "__main__":
    main()
