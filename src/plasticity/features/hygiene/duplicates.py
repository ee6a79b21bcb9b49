"""Proposes one learning in place of several that say the same thing."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from plasticity.domain.learning import TEXT_LIMIT, Approved, Learning
from plasticity.domain.overlap import can_meet
from plasticity.domain.proposal import Change, Proposal
from plasticity.features.hygiene.finding import SOURCE, finding, key_for
from plasticity.features.hygiene.sameness import CERTAIN, Sameness
from plasticity.learn.queueing import archiving, brief
from plasticity.learn.rewording import reworded
from plasticity.llm.model import Model
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.grown import unsafe_lines
from plasticity.store import amend, changes
from plasticity.store.store import Store

MODULE = "duplicates"
_WORDED_AT_ONCE = 12


def duplicates(store: Store, sameness: Sameness, model: Model | None) -> Iterator[Proposal]:
    groups, likeness = {}, {}
    for numbers in sameness.groups(
        lambda one, other: can_meet(one, other) and can_merge(one, other)
    ):
        # A global learning must outlive a project's copy of it, or others would lose it.
        group = sorted(
            (sameness.learnings[number] for number in numbers),
            key=lambda each: each.learning.scope != GLOBAL,
        )
        groups[key := key_for(MODULE, group)] = group
        likeness[key] = min(sameness.likeness(numbers[0], number) for number in numbers[1:])
    wordings = merged_wordings(store, SOURCE, groups, model)
    for key, group in groups.items():
        best, rest = group[0].learning, [each.learning.id for each in group[1:]]
        text = wordings.get(key) or best.text
        doubt = " The model found no one wording for them." if wordings.get(key) == "" else ""
        keepable = [each for each in group if each.learning.scope == best.scope]
        alternatives = keepable if likeness[key] < 1 and 1 < len(keepable) <= 4 else ()
        yield finding(
            MODULE,
            "merge",
            "merge",
            group,
            text=f"Merge the duplicate {', '.join(rest)} into {best.id}: {brief(text, 200)}",
            changes=_merging(store, group[0], group, text),
            choices={
                f"keep {each.learning.id}": _merging(store, each, group, each.learning.text)
                for each in alternatives
            },
            advice="approve" if likeness[key] >= CERTAIN else "reject" if doubt else "ask",
            reason=f"Their words are {likeness[key]:.0%} alike. The one that stays gets all of "
            "their triggers, and the rest are archived." + doubt,
            confidence=round(min(max(likeness[key], 0.5), 0.9), 2),
            data={"wording": wordings[key]} if key in wordings else {},
        )


def can_merge(one: Learning, other: Learning) -> bool:
    """Whether one learning could do the work of both."""
    return _behaviour(one) == _behaviour(other)


def merged_wordings(
    store: Store, source: str, groups: Mapping[str, Sequence[Approved]], model: Model | None
) -> dict[str, str]:
    """The model's one text for each group, by proposal key. It is asked once about a group."""
    known = {each.key: each for each in store.proposals.of_source(source)}
    wordings = {key: each.data["wording"] for key, each in known.items() if "wording" in each.data}
    new = (
        (key, texts)
        for key, group in groups.items()
        if key not in wordings and (key not in known or known[key].status != "rejected")
        if len(texts := sorted({each.learning.text for each in group})) > 1
    )
    asked = dict(islice(new, _WORDED_AT_ONCE))
    material = [{"id": key, "texts": texts} for key, texts in asked.items()]
    answer = reworded(model, source, "merge-duplicates", material) if model and asked else None
    for key in asked if answer is not None else ():
        text = (answer or {}).get(key, "")
        unfit = len(text) > TEXT_LIMIT or unsafe_lines(text) or untrusted.harm(text)
        wordings[key] = "" if unfit else text
    return wordings


def _behaviour(learning: Learning) -> tuple[object, ...]:
    when = learning.when
    return learning.action, learning.only, learning.absorbed_by, when.finish, when.tools


def _merging(
    store: Store, kept: Approved, group: Sequence[Approved], text: str
) -> tuple[Change, ...]:
    # A project's trigger must not start firing everywhere.
    local = [each.learning for each in group if each.learning.scope == kept.learning.scope]
    merged = replace(
        kept.learning,
        text=text,
        when=amend.any_of([kept.learning.when, *(each.when for each in local)]),
        level="permanent" if any(e.level == "permanent" for e in local) else kept.learning.level,
        passive=any(each.passive for each in local),
    )
    rest = [change for each in group if each is not kept for change in archiving(store, each)]
    return (*rest,) if merged == kept.learning else (changes.replacing(kept, merged), *rest)
