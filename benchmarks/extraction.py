"""What model extraction sends, and how well a backend does against labelled owner turns.

    python -m benchmarks.extraction CORPUS [--config config.toml --spend DOLLARS]

CORPUS holds projects/ and labels.jsonl (file, uuid, label), where the label `durable` marks a turn
that states a lasting preference. Without --config, nothing is sent. With it, the [model] table of
that file is scored, with your own login or key, inside the given cap and a throwaway state folder.
"""

import argparse
import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.harness import report
from plasticity import features
from plasticity.domain.events import Turn
from plasticity.domain.paths import Paths
from plasticity.domain.settings import ModelSettings
from plasticity.hosts.claude.reader import Reader
from plasticity.jobs.model_sweep import model_sweep, preview
from plasticity.jobs.sweep import sweep
from plasticity.learn.budgeted import budgeted_model
from plasticity.store import Store
from plasticity.store.spend import Spend


def measure_previews(store: Store, projects: Path, durable: dict[str, str], folder: Path) -> None:
    counts, estimate = preview(store, projects, folder=folder)
    sent = " ".join(path.read_text(encoding="utf-8") for path in folder.iterdir())
    sent = " ".join(sent.replace("\\u0040", "@").split())
    held = {
        name
        for file in set(durable.values())
        for event in Reader(projects / file)
        if isinstance(event, Turn) and " ".join(event.text.split()) in sent
        for name in (event.uuid, event.alias)
    }
    report("Durable turns held whole", f"{len(held & durable.keys())} of {len(durable)}", "all")
    report("Sessions sent", f"{estimate.sessions} of {counts.sessions}")
    size, cost = (total / estimate.sessions for total in (estimate.characters, estimate.dollars))
    report("Characters a session sent, instructions included", f"{size:,.0f}", "at most 10,000")
    report("Estimated cost a session sent", f"${cost:.4f}", "under $0.0047")


def score(store: Store, projects: Path, labels: dict[str, str]) -> None:
    sweep(store, projects)
    Spend(store.db).agree(store.config[ModelSettings])
    done = model_sweep(store, budgeted_model(store), projects)
    found = [each for each in store.candidates.listed() if each.source == "model"]
    cited = [{e.uuid for e in each.evidence} & labels.keys() for each in found]
    durable = {uuid for uuid, label in labels.items() if label == "durable"}
    right = sum(bool(turns & durable) for turns in cited)
    report("Sessions answered", f"{done.sessions}, {done.remaining} left", done.problem)
    report("Valid answers", f"{done.calls - done.failed} of {done.calls}")
    report("Items dropped by the checks", str(done.dropped))
    report("Durable turns cited", f"{len(durable & set().union(*cited))} of {len(durable)}")
    report("Candidates from turns that cite a durable one", f"{right} of {sum(map(bool, cited))}")
    report("Cost a session", f"${done.dollars / max(done.sessions, 1):.4f}", "under $0.0047")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--config", type=Path, help="score the backend that this file sets")
    parser.add_argument("--spend", type=float, help="the dollars that this run may spend")
    arguments = parser.parse_args()
    if bool(arguments.config) != bool(arguments.spend):
        parser.error("--config sends the corpus to a model, and goes with --spend")
    lines = (arguments.corpus / "labels.jsonl").read_text(encoding="utf-8-sig").splitlines()
    labels = [json.loads(line) for line in lines if line.strip()]
    projects = arguments.corpus / "projects"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = Paths(folder, folder / "claude", folder, folder / "state")
        if arguments.config:
            shutil.copyfile(arguments.config, paths.config)
        with closing(Store(paths, features.installed)) as store:
            durable = {each["uuid"]: each["file"] for each in labels if each["label"] == "durable"}
            measure_previews(store, projects, durable, folder / "previews")
            if arguments.config:
                for cap in ("run_cap", "week_cap"):
                    store.config.set("model", cap, arguments.spend)
                score(store, projects, {each["uuid"]: each["label"] for each in labels})


if __name__ == "__main__":
    main()
