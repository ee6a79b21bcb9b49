"""The queue as it stands now: every source that needs no model is brought up to date first."""

import os
from dataclasses import dataclass

from plasticity.domain.proposal import Proposal
from plasticity.learn.escalate import escalate
from plasticity.learn.proposals import learn
from plasticity.review.apply import writing
from plasticity.review.files import reconcile
from plasticity.store.store import Store


@dataclass(frozen=True)
class Queue:
    proposals: list[Proposal]
    problems: list[str]
    """Files that could not be read, each with the reason."""

    def problem_with(self, name: str) -> str:
        """Why the file of the learning `name` could not be read, if it could not."""
        return next((problem for problem in self.problems if f"{os.sep}{name}.md: " in problem), "")


def feed_queue(store: Store) -> list[str]:
    """Let each feature update its proposals. Returns the files that could not be read."""
    return [problem for feature in store.features() for problem in feature.feed_queue(store)]


def refresh(store: Store) -> Queue:
    with writing(store):
        for feature in store.features():
            feature.before_files(store)
        problems = reconcile(store) + feed_queue(store)
        learn(store)
        escalate(store, {name for f in store.features() for name in f.escalating(store)})
        return Queue(store.proposals.open(), problems)
