"""Lowers confidence with age, and proposes archiving learnings that are idle or out of date."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from plasticity.domain import confidence
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Proposal
from plasticity.domain.settings import DreamSettings
from plasticity.features.hygiene.finding import finding
from plasticity.hosts.extensions import Extensions
from plasticity.learn.owner import archiving, brief
from plasticity.rules.references import References
from plasticity.store import DAY, Store, changes
from plasticity.store.firings import Fired
from plasticity.text.extension import Form

MODULE = "staleness"


def age(store: Store) -> None:
    """Lower confidence for idle time. Each loss is recorded, so that it is not taken twice."""
    top = confidence.NEAR_CERTAIN
    with store.db.transaction():
        rows = store.db.execute("SELECT learning, since, lost FROM ageing")
        losses = {(name, since): lost for name, since, lost in rows}
        for approved in store.learnings.all():
            name, since = approved.learning.id, max(approved.approved_at, approved.evidence_at)
            due = round(top - confidence.aged(top, (store.now() - since) / DAY), 2)
            owed = due - losses.get((name, since), 0)
            if owed > 0 and approved.learning.level != "permanent":
                lowered = min(confidence.clamp(approved.confidence - owed), approved.confidence)
                store.learnings.update(name, confidence=lowered)
                store.db.execute("REPLACE INTO ageing VALUES (?, ?, ?)", (name, since, due))


def staleness(
    store: Store, learnings: Sequence[Approved], fired: Mapping[str, Fired]
) -> Iterator[Proposal]:
    references, extensions = References(store), Extensions(store)
    for approved in learnings:
        learning = approved.learning
        if learning.absorbed_by:
            yield from _releasing(approved, extensions)
            continue
        # A guard that never has to stop anything is doing its job.
        if learning.level == "permanent" or learning.action != "remind" or learning.when.check:
            continue
        last = max(approved.approved_at, approved.evidence_at, fired.get(learning.id, Fired()).last)
        if gone := references.gone(learning):
            why = f"it names {gone}, which is gone"
        elif (idle := (store.now() - last) // DAY) >= store.config[DreamSettings].stale_days:
            why = f"it has had no firing and no new evidence for {idle} days"
        else:
            continue
        yield finding(
            MODULE,
            "retire",
            "archive",
            (approved,),
            text=f"Archive the stale {learning.id}: {why}.",
            changes=archiving(store, approved),
            reason=f'It says "{brief(learning.text)}" To keep it for good, run: '
            f"plasticity promote {learning.id} --permanent --keep-scope.",
        )


def _releasing(current: Approved, extensions: Extensions) -> Iterator[Proposal]:
    """Hand a learning back to the hook if the file that absorbed it is gone."""
    learning, label = current.learning, current.learning.absorbed_by
    is_file = label.partition(":")[0] in get_args(Form) and extensions.root(learning.scope)
    if not is_file or extensions.labelled(label, learning.scope):
        return
    file = label.replace(":", " ", 1)
    yield finding(
        MODULE,
        "edit",
        "release",
        (current,),
        text=f"Deliver {learning.id} by the hook again: the {file} that absorbed it is gone.",
        changes=(changes.setting(current, absorbed_by=""),),
        advice="approve",
        reason="Until then it reaches no prompt.",
    )
