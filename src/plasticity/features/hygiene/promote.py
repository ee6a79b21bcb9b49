"""The Promote stage: proposes that what holds in several projects should hold in all."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.domain.settings import PromoteSettings
from plasticity.features.hygiene.duplicates import Similarity, can_merge, merged_wordings
from plasticity.features.hygiene.finding import HygieneData
from plasticity.learn import owner
from plasticity.learn.owner import archiving, requeue
from plasticity.llm.model import Model
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Store, changes

SOURCE = "promote"
THEME = "Learnings that could hold in every project"


def promote(store: Store, model: Model | None = None) -> list[Proposal]:
    settings, names = store.config[PromoteSettings], store.sessions.project_names()
    local = [
        approved
        for approved in store.in_force()
        if approved.learning.scope != GLOBAL
        and approved.learning.level != "draft"
        and not approved.learning.absorbed_by
    ]
    groups = {
        f"{SOURCE}:{sha256(repr(sorted(approved.source for approved in group)))[:12]}": group
        for group in _groups(local)
        if len({approved.learning.scope for approved in group}) >= settings.min_projects
        and _confidence(group) >= settings.min_confidence
    }
    wordings, proposals = merged_wordings(store, SOURCE, groups, model), []
    for key, (best, *rest) in groups.items():
        group, text = [best, *rest], wordings.get(key) or best.learning.text
        projects = sorted({names.get(a.learning.scope, a.learning.scope) for a in group})
        proposals.append(
            Proposal(
                id=f"promote-{best.learning.id[:90]}",
                key=key,
                kind="promote",
                source=SOURCE,
                text=text,
                changes=(_global(group, text), *(c for e in rest for c in archiving(store, e))),
                learnings=tuple(approved.learning.id for approved in group),
                theme=THEME,
                advice="approve" if len({e.learning.text for e in group}) == 1 else "ask",
                reason=f"It holds in {', '.join(projects)}. One global learning would replace "
                f"these {len(group)}.",
                confidence=round(_confidence(group), 2),
                data=HygieneData(wording=wordings.get(key)).stored(),
            )
        )
    return requeue(store, SOURCE, proposals)


def promote_one(store: Store, name: str, to_global: bool, permanent: bool) -> Proposal:
    current = store.learnings.get(name)
    learning = current.learning
    wanted = {"scope": GLOBAL if to_global else "", "level": "permanent" if permanent else ""}
    fields = {
        key: value for key, value in wanted.items() if value not in ("", getattr(learning, key))
    }
    if not fields:
        already = " and ".join(filter(None, wanted.values()))
        raise PlasticityError(f"{learning.id} is already {already}, so nothing was changed.")
    if "scope" in fields and learning.absorbed_by:
        fields["absorbed_by"] = ""  # The file that says it is only in its project.
    return Proposal(
        id=f"promote-{learning.id[:90]}",
        key=f"{owner.SOURCE}:promote:{learning.id}",
        kind="promote",
        source=owner.SOURCE,
        text=learning.text,
        changes=(changes.setting(current, **fields),),
        learnings=(learning.id,),
        theme=THEME,
        reason=f"It was asked to be made {' and '.join(filter(None, fields.values()))}.",
        confidence=current.confidence,
    )


def _confidence(group: Sequence[Approved]) -> float:
    return round(statistics.fmean(approved.confidence for approved in group), 4)


def _groups(learnings: Sequence[Approved]) -> list[list[Approved]]:
    """Group the learnings that have the same meaning or the same original id, best first."""
    similarity = Similarity(learnings)
    leader = {number: group[0] for group in similarity.groups(can_merge) for number in group}
    by_id: dict[str, int] = {}
    groups: defaultdict[int, list[Approved]] = defaultdict(list)
    for number, approved in enumerate(learnings):
        original = (approved.learning.origin_id or approved.learning.id).lower()
        first = by_id.setdefault(original, leader.get(number, number))
        if leader.get(number, number) != number:
            first = leader[leader[number]]
        elif first != number and (
            not can_merge(learnings[first].learning, approved.learning)
            or similarity.meanings[first].contradicts(similarity.meanings[number])
        ):
            first = number
        leader[number] = first
        groups[first].append(approved)
    return list(groups.values())


def _global(group: Sequence[Approved], text: str) -> LearningChange:
    best, when = group[0], changes.any_of([approved.learning.when for approved in group])
    if (when, text) == (best.learning.when, best.learning.text):
        return changes.setting(best, scope=GLOBAL)
    return changes.replacing(best, replace(best.learning, scope=GLOBAL, when=when, text=text))
