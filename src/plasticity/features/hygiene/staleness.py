"""Ages confidence, and proposes archiving what has fallen out of use."""

from collections.abc import Iterator, Mapping, Sequence

from plasticity.domain import confidence
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Proposal
from plasticity.domain.settings.growing import Dream
from plasticity.features.hygiene.ageing import Ageing
from plasticity.features.hygiene.finding import finding
from plasticity.features.hygiene.references import References
from plasticity.learn.queueing import archiving, brief
from plasticity.store import amend
from plasticity.store.extensions import Extensions
from plasticity.store.firings import Fired
from plasticity.store.store import DAY, Store

MODULE = "staleness"


def age(store: Store) -> None:
    """Take what idle time has cost since the last run, so that a second run takes nothing."""
    table, top = Ageing(store.db), confidence.NEAR_CERTAIN
    with store.db.transaction():
        losses = table.losses()
        for each in store.learnings.all():
            name, since = each.learning.id, max(each.approved_at, each.evidence_at)
            due = round(top - confidence.aged(top, (store.now() - since) / DAY), 2)
            owed = due - losses.get((name, since), 0)
            if owed > 0 and each.learning.level != "permanent":
                lowered = min(confidence.clamp(each.confidence - owed), each.confidence)
                store.learnings.update(name, confidence=lowered)
                table.record(name, since, due)


def staleness(
    store: Store, learnings: Sequence[Approved], fired: Mapping[str, Fired]
) -> Iterator[Proposal]:
    references, extensions = References(store), Extensions(store)
    for each in learnings:
        learning = each.learning
        if learning.absorbed_by:
            if _lost_its_file(each, extensions):
                yield _releasing(each)
            continue
        # A guard that never has to stop anything is doing its job.
        if learning.level == "permanent" or learning.action != "remind":
            continue
        last = max(each.approved_at, each.evidence_at, fired.get(learning.id, Fired()).last)
        if gone := references.gone(learning):
            why = f"it names {gone}, which is gone"
        elif (idle := (store.now() - last) // DAY) >= store.config[Dream].stale_days:
            why = f"it has had no firing and no new evidence for {idle} days"
        else:
            continue
        yield finding(
            MODULE,
            "retire",
            "archive",
            (each,),
            text=f"Archive the stale {learning.id}: {why}.",
            changes=archiving(store, each),
            reason=f'It says "{brief(learning.text)}" To keep it for good, run: '
            f"plasticity promote {learning.id} --permanent --keep-scope.",
        )


def _lost_its_file(current: Approved, extensions: Extensions) -> bool:
    label, scope = current.learning.absorbed_by, current.learning.scope
    is_label = label.partition(":")[0] in ("skill", "command", "agent")
    return is_label and bool(extensions.root(scope)) and not extensions.labelled(label, scope)


def _releasing(current: Approved) -> Proposal:
    learning = current.learning
    file = learning.absorbed_by.replace(":", " ", 1)
    return finding(
        MODULE,
        "edit",
        "release",
        (current,),
        text=f"Deliver {learning.id} by the hook again: the {file} that absorbed it is gone.",
        changes=(amend.setting(current, absorbed_by=""),),
        advice="approve",
        reason="Until then it reaches no prompt.",
    )
