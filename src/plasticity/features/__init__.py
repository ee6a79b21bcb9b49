"""Internal. The optional parts of Plasticity, one folder for each.

A folder plugs in through the `FEATURE` of its `feature.py`, and the core never names it.
A `Store` is given `installed` as its `features`, so no folder is loaded until one is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from plasticity.domain.health import Check
    from plasticity.domain.proposal import Proposal
    from plasticity.learn.intake import Listener
    from plasticity.llm.model import Model
    from plasticity.store import DigestInsight, DigestTrial, Store


class WeeklyStage(NamedTuple):
    """One step of the weekly job. It queues proposals, or reports in lines of text."""

    name: str
    order: int
    """Lower runs first. The core's Learn is 0."""
    propose: Callable[[Store, Model | None], list[Proposal]] | None = None
    report: Callable[[Store], list[str]] | None = None
    local: bool = False
    """It needs what never leaves a machine, so it runs even if another machine does the rest."""


class Feature(NamedTuple):
    """Where a feature joins the core. Each point is optional."""

    order: int = 0
    """At each point, lower is called first. Ties go by the folder's name."""
    watch: Listener | None = None
    """Sees each batch of events, in the sweep's one pass over them."""
    after_sweep: Callable[[Store], object] = lambda _: None
    after_model: Callable[[Store], object] = lambda _: None
    """Runs when the model has read sessions, which is after `after_sweep`."""
    weekly: Sequence[WeeklyStage] = ()
    proposes_elsewhere: Callable[[Store], bool] = lambda _: False
    """Whether another machine runs the weekly stages for this one."""
    checks: Mapping[str, Callable[[Store, Path | None], list[Check]]] = MappingProxyType({})
    """For the doctor, given the project that it runs in. If one raises, it fails under its key."""
    before_files: Callable[[Store], None] = lambda _: None
    """Updates its proposals before the learning files become proposals, and take their ids."""
    feed_queue: Callable[[Store], list[str]] = lambda _: []
    """Updates its proposals after that, and names the files that it could not read."""
    escalating: Callable[[Store], set[str]] = lambda _: set()
    """The learnings for which it proposes a change itself, so that the core does not."""
    after_publish: Callable[[Store], None] = lambda _: None
    """Runs after each new snapshot, under the lock."""
    reindex: Callable[[Store], None] = lambda _: None
    """Rebuilds its files for the hook after rows were added or forgotten. Cheap if none were."""
    fired_elsewhere: Callable[[Store], dict[str, int]] = lambda _: {}
    """The last day on which each learning fired on another machine."""
    trials: Callable[[Store], Sequence[DigestTrial]] = lambda _: ()
    insights: Callable[[Store], Sequence[DigestInsight]] = lambda _: ()
    """These two are shown in the digest, beside the cards."""


def lazily(stage: str) -> Callable[[Store, Model | None], list[Proposal]]:
    """The function `folder.module:name`, imported when it is called, as every sweep loads us."""
    module, name = f"{__name__}.{stage}".split(":")
    return lambda store, model: getattr(import_module(module), name)(store, model)


@cache
def installed() -> Sequence[Feature]:
    import pkgutil

    folders = [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]
    features = [import_module(f"{__name__}.{name}.feature").FEATURE for name in folders]
    return sorted(features, key=lambda feature: feature.order)
