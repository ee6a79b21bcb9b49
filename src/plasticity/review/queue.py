"""The queue as it stands now: every source that needs no model is brought up to date first."""

import os
from dataclasses import dataclass

from plasticity.domain.proposal import Proposal
from plasticity.features.sync.proposals import propose_offers
from plasticity.features.team.following import follow_teams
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
        return next((each for each in self.problems if f"{os.sep}{name}.md: " in each), "")


def refresh(store: Store) -> Queue:
    with writing(store):
        propose_offers(store)
        problems = reconcile(store) + follow_teams(store)
        learn(store)
        escalate(store)
        return Queue(store.proposals.open(), problems)
