"""Scores the first digest of whole histories, with no model, against each owner's labels.

Usage: python -m benchmarks.cards OWNER..., where each folder holds `projects/` and `labels.json`.
The labels are `rules`, each with its `rule`, the uuids of its `turns` and whether it is `sure`, and
`traps`, each with words of its `error`. Only a proposal's subject is judged, and not its wording.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness import report, sandbox
from plasticity.domain.learning import as_written
from plasticity.domain.proposal import Proposal
from plasticity.jobs.sweep import sweep
from plasticity.review.digest import build_digest

_FIGURES = {
    "Shown that are real": ("real", "shown", "75%"),
    "Recommended that are real": ("recommended and real", "recommended", "90%"),
    "Sure rules found": ("rules found", "rules", "40%"),
    "Traps found": ("traps found", "traps", "60%"),
}


def subjects(proposal: Proposal, labels: dict[str, Any]) -> list[str]:
    """The rules that half of its evidence is about, likeliest first, or the traps that it names."""
    cited = {seen.uuid for seen in proposal.evidence}
    turns = {rule["rule"]: cited & set(rule["turns"]) for rule in labels["rules"]}
    if cited and 2 * len(set().union(*turns.values())) >= len(cited):
        return sorted((rule for rule in turns if turns[rule]), key=lambda rule: -len(turns[rule]))
    when = as_written(proposal.learning.when) if proposal.learning else {}
    said = " ".join([proposal.text, json.dumps(when), *(e.quote for e in proposal.evidence)])
    return [trap["error"] for trap in labels["traps"] if trap["error"].lower() in said.lower()]


def score(owner: Path) -> Counter[str]:
    labels = json.loads((owner / "labels.json").read_text(encoding="utf-8"))
    with sandbox() as machine:
        sweep(machine.store, owner / "projects")
        shown = [item.proposal for card in build_digest(machine.store).cards for item in card.items]
    counts, found = Counter[str](), set[str]()
    for proposal in shown:
        if proposal.evidence and all("-" not in seen.uuid for seen in proposal.evidence):
            continue  # Words typed into the queue have no uuid, and so no label.
        new = [subject for subject in subjects(proposal, labels) if subject not in found][:1]
        found.update(new)
        recommended = proposal.advice == "approve"
        counts.update({"shown": 1, "real": len(new), "recommended": int(recommended)})
        counts["recommended and real"] += recommended * len(new)
    rules = {rule["rule"] for rule in labels["rules"] if rule["sure"]}
    traps = {trap["error"] for trap in labels["traps"]}
    counts.update({"rules": len(rules), "rules found": len(rules & found)})
    counts.update({"traps": len(traps), "traps found": len(traps & found)})
    return counts


def main(owners: list[Path]) -> None:
    counts = sum(map(score, owners), Counter[str]())
    for name, (part, whole, target) in _FIGURES.items():
        share = counts[part] / max(counts[whole], 1)
        report(name, f"{counts[part]} of {counts[whole]}, {share:.0%}", f"at least {target}")


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
