"""Precision, recall and silence of the matcher, on a labelled set.

    python -m benchmarks.matcher FOLDER [--embedder NAME_OR_FOLDER]

FOLDER holds learnings.jsonl (id, text, keywords) and prompts.jsonl (prompt, relevant). Every third
prompt is also scored apart, so that a change can be tuned on the others.
"""

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import Words, made_up_learnings, put_in_force, report, sandbox
from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime import prompts
from plasticity.runtime.rules import GLOBAL, Audience
from plasticity.runtime.snapshot import Snapshot
from plasticity.store import vector_index

Outcome = tuple[set[str], set[str]]  # What fired, and what was relevant.


def read(path: Path) -> list[Any]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def figures(outcomes: Sequence[Outcome]) -> str:
    right = sum(len(fired & relevant) for fired, relevant in outcomes)
    fired, relevant = (sum(map(len, column)) for column in zip(*outcomes, strict=True))
    silences = [not found for found, wanted in outcomes if not wanted]
    return (
        f"P {right / max(fired, 1):.2f} R {right / max(relevant, 1):.2f} "
        f"F1 {2 * right / max(fired + relevant, 1):.2f} silent {sum(silences) / len(silences):.0%}"
    )


def run(learnings: Sequence[Learning], labelled: Sequence[Any], folder: str = "") -> list[Outcome]:
    """Through the snapshot and the selection that the hook uses."""
    with sandbox() as machine:
        store, embedder, outcomes = machine.store, None, []
        if folder:
            from plasticity.runtime import meaning, vectors

            store = machine.configure(f"[match]\nembedder = {json.dumps(folder)}")
            vector_index.fetch_model(store)
            embedder = vectors.Embedder(folder)
        put_in_force(machine, learnings)
        snapshot, audience = Snapshot.open(str(store.paths.snapshot)), Audience(lambda: GLOBAL, "")
        settings, state = snapshot.get("meta")["settings"]["lessons"], str(store.paths.state)
        for each in labelled:
            selection = prompts.Selection(
                state, snapshot, each["prompt"], audience.admits, audience, settings
            )
            if embedder:
                meaning.extend(selection, embedder)
            relevant = {learning.id for learning in learnings}.intersection(each["relevant"])
            outcomes.append(({rule["id"] for _, rule in selection.rules}, relevant))
        return outcomes


def in_threes(learnings: Sequence[Learning], labelled: Sequence[Any]) -> list[Outcome]:
    """Stores of three learnings, each tried on the prompts that are for it or for none.

    Nearly all of those are for none, so its precision does not compare with the others.
    """
    shuffled, outcomes = random.Random(1).sample(learnings, len(learnings)), []
    for start in range(0, len(shuffled), 3):
        three = shuffled[start : start + 3]
        names = {each.id for each in three}
        fair = [each for each in labelled if not each["relevant"] or names & set(each["relevant"])]
        outcomes += run(three, fair)
    return outcomes


def model_folder(name: str) -> str:
    if Path(name).is_dir():
        return str(Path(name).absolute())
    from huggingface_hub import snapshot_download

    return snapshot_download(name, allow_patterns=list(prompts.MODEL_FILES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--embedder", help="also score the semantic extra, with this model")
    arguments = parser.parse_args()
    labelled = read(arguments.folder / "prompts.jsonl")
    learnings = [
        Learning(id=each["id"], text=each["text"], when=Trigger(keywords=tuple(each["keywords"])))
        for each in read(arguments.folder / "learnings.jsonl")
    ]
    matchers = {"Words": ("", "P 0.80, F1 0.58, silent 85%")}
    if arguments.embedder:
        matchers["Words and meaning"] = (model_folder(arguments.embedder), "F1 0.72, silent 85%")
    for name, (folder, target) in matchers.items():
        outcomes = run(learnings, labelled, folder)
        tuning = [each for number, each in enumerate(outcomes) if number % 3 != 2]
        report(f"{name}, two prompts in three", figures(tuning))
        report(f"{name}, every third prompt", figures(outcomes[2::3]))
        report(f"{name}, all prompts", figures(outcomes), target)
    padded = [*learnings, *made_up_learnings(1000 - len(learnings), Words())]
    report("Words, padded to 1,000 with made-up learnings", figures(run(padded, labelled)))
    report("Words, three learnings at a time", figures(in_threes(learnings, labelled)))


if __name__ == "__main__":
    main()
