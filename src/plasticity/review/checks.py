"""What is checked before a learning is approved."""

import os
from functools import cached_property

from plasticity.domain import PlasticityError, budget
from plasticity.domain.budget import can_meet
from plasticity.domain.describe import listed
from plasticity.domain.learning import Learning, Trigger
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.hosts import connected
from plasticity.hosts.limits import caveats
from plasticity.learn import unsafe_content
from plasticity.review.dead_triggers import dead_parts
from plasticity.rules import examples
from plasticity.runtime.words import terms
from plasticity.store import INSTALLED, Store
from plasticity.text import topics
from plasticity.text.likeness import Meaning, Neighbours

_DUPLICATE = 0.75


class Checker:
    """Judges proposals against what is in force, plus those that it has been told to `accept`."""

    def __init__(self, store: Store) -> None:
        self._in_force = {
            approved.learning.id: approved.learning for approved in store.learnings.all()
        }
        self._always = {
            name: learning for name, learning in self._in_force.items() if learning.when.always
        }
        self._store = store

    def check(self, proposal: Proposal) -> None:
        """Raise if the proposal cannot be approved as it is."""
        if refusal := unsafe_content.refusal(proposal):
            raise PlasticityError(f"{refusal}. Edit it: plasticity review {proposal.id}")
        for learning in _learnings(proposal):
            current = self._in_force.get(learning.id)
            is_new = current is None or current.when != learning.when
            # A guard that cannot fire is worse than none, as the owner counts on it.
            dead = next(dead_parts(learning), "") if is_new and learning.action != "remind" else ""
            if fault := trigger_fault(learning.when) or dead:
                raise PlasticityError(fault)
        if overflow := self.overflow(proposal):
            raise PlasticityError(overflow)

    def overflow(self, proposal: Proposal) -> str:
        """Why the always-on block has no room for it, or nothing."""
        if any(learning.when.always for learning in _learnings(proposal)):
            after = budget.used(_after(self._always, proposal).values())
            if after > budget.LIMIT and after > (now := budget.used(self._always.values())):
                return self._overflow(now, after)
        return ""

    def accept(self, proposal: Proposal) -> None:
        changed = _after(self._always, proposal)
        self._always = {
            name: learning for name, learning in changed.items() if learning.when.always
        }
        for learning in _learnings(proposal):
            self._neighbours.add(Meaning(learning.text), learning)

    def warnings(self, proposal: Proposal) -> list[str]:
        """What the owner should know, although it stops nothing."""
        found = list(proposal.warnings)
        replaced = {change.id for change in proposal.changes if isinstance(change, LearningChange)}
        for learning in _learnings(proposal):
            found += caveats(learning, connected(self._store.paths))
            found[:0] = dead_parts(learning)
            current = self._in_force.get(learning.id)
            if current and (current.text, current.scope) == (learning.text, learning.scope):
                continue  # Nothing new is said, as when a skill absorbs it.
            if folder := self._missing_folders.get(learning.scope):
                found.append(
                    f"Its project's folder, {folder}, is gone. Edit its scope if it moved."
                )
            for word in learning.when.keywords:
                if set(terms(word)) <= topics.BROAD:
                    found.append(f"The keyword `{word}` is broad, and may fire all the time.")
            meaning = Meaning(learning.text)
            for other, similar in self._neighbours.near(meaning):
                if similar.id in replaced or not can_meet(learning, similar):
                    continue
                if meaning.contradicts(other):
                    found.insert(0, f"It may contradict {similar.id}: {similar.text}")
                elif meaning.overlap(other) >= _DUPLICATE:
                    found.append(f"It may duplicate {similar.id}: {similar.text}")
        return found[:5]

    @cached_property
    def _missing_folders(self) -> dict[str, str]:
        """The projects that no new session can be in, as only their folder identifies them."""
        if not self._store.db.get(INSTALLED):  # Nothing reaches any session yet.
            return {}
        local = (project for project in self._store.sessions.projects() if not project.origin)
        return {p.id: p.folder for p in local if p.folder and not os.path.isdir(p.folder)}

    @cached_property
    def _neighbours(self) -> Neighbours[Learning]:
        index: Neighbours[Learning] = Neighbours()
        for learning in self._in_force.values():
            index.add(Meaning(learning.text), learning)
        return index

    def _overflow(self, now: int, after: int) -> str:
        largest = sorted(self._always.values(), key=lambda learning: -len(learning.text))[:3]
        names = ", ".join(f"{learning.id} ({len(learning.text)})" for learning in largest)
        room = f", or make room with `plasticity edit` or `retire`; the largest are {names}"
        return (
            f"The always-on block would take {after:,} of {budget.LIMIT:,} characters "
            f"(now {now:,}). Shorten this learning, give it keywords or another trigger"
            f"{room if names else ''}."
        )


def _learnings(proposal: Proposal) -> list[Learning]:
    return [c.learning for c in proposal.changes if isinstance(c, LearningChange) and c.learning]


def _after(learnings: dict[str, Learning], proposal: Proposal) -> dict[str, Learning]:
    changed = {change.id for change in proposal.changes if isinstance(change, LearningChange)}
    kept = {name: learning for name, learning in learnings.items() if name not in changed}
    return kept | {learning.id: learning for learning in _learnings(proposal)}


def trigger_fault(when: Trigger) -> str:
    """Why it may not be approved: it is malformed, or a check fails its own examples."""
    if failed := [failure for check in when.check for failure in examples.failures(check)]:
        return f"Its check is refused: {listed(failed)}"
    return next(filter(None, (use.watcher.problem(use.value) for use in when.uses)), "")
