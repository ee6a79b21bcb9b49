"""Applies decisions: the journal first, then each file, and the snapshot last."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import PlasticityError, check_id, sha256
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import (
    VERDICT_NOUNS,
    Change,
    FileChange,
    LearningChange,
    Move,
    Proposal,
    Swap,
    Verdict,
)
from plasticity.review.checks import Checker
from plasticity.review.publish import is_stale, publish
from plasticity.store import Store, files, learning_file
from plasticity.store.journal import Entry, Step
from plasticity.store.learnings import SNAPSHOT

FROM_HUB = "sync"
"""The channel of an approval that was given on the hub."""


@dataclass
class Outcome:
    applied: list[Proposal] = field(default_factory=list)
    rejected: list[Proposal] = field(default_factory=list)
    deferred: list[Proposal] = field(default_factory=list)
    undone: list[Proposal] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)
    """Each proposal's id, with the reason."""
    undone_verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By the proposal's key."""
    notes: list[str] = field(default_factory=list)

    @property
    def decided(self) -> list[Proposal]:
        return self.applied + self.rejected + self.deferred

    def summary(self) -> dict[str, object]:
        lists = ("applied", "rejected", "deferred", "undone")
        return {
            **{name: [proposal.id for proposal in getattr(self, name)] for name in lists},
            "failed": [{"id": name, "reason": reason} for name, reason in self.failed],
            "notes": self.notes,
        }


def decision_name(proposal: Proposal, verdict: Verdict) -> str:
    """As `undo` names what it takes back."""
    change = f"{proposal.kind} {proposal.id}"
    return change if verdict == "approve" else f"the {VERDICT_NOUNS[verdict]} of {change}"


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Hold the lock, finish any apply that a crash cut short, and leave a current snapshot."""
    with store.lock():
        _finish(store, Outcome(), recovering=True)
        yield
        if is_stale(store):
            publish(store)


def apply(
    store: Store, proposals: Sequence[Proposal], channel: str, declined: Sequence[Entry] = ()
) -> Outcome:
    """Only call this with proposals that the owner has just seen and approved.

    `declined` holds the rejections and deferrals made with them, so that one undo takes back all.
    """
    outcome, entries = Outcome(), list(declined)
    touched = {step.path.casefold() for entry in declined for step in entry.steps}
    with writing(store):
        checker = Checker(store)
        for proposal in proposals:
            try:
                proposal = replace(proposal, changes=tuple(map(_reparsed, proposal.changes)))
                checker.check(proposal)
                steps = tuple(
                    _step(store, proposal, change, channel) for change in proposal.changes
                )
                if touched & (paths := {step.path.casefold() for step in steps}):
                    raise PlasticityError("Another decision changes the same file.")
            except (PlasticityError, OSError) as error:
                outcome.failed.append((proposal.id, str(error)))
                continue
            checker.accept(proposal)
            touched |= paths
            entries.append(Entry(proposal=proposal, steps=steps, channel=channel))
        if entries:
            store.journal.begin(entries)
            _finish(store, outcome)
    return outcome


def apply_preapproved(
    store: Store, proposals: Sequence[Proposal], channel: str, why: str
) -> Outcome:
    """Apply changes that follow from an approval given earlier, or on the hub.

    `undo` passes over them, as the same cause would only bring them back.
    """
    journal = store.journal
    with writing(store):
        outcome = apply(store, proposals, channel) if proposals else Outcome()
        with store.db.transaction():
            # A loop, as a crash may have left an earlier batch behind.
            while ours := [
                n for n, entry in journal.last_batch().items() if entry.channel == channel
            ]:
                for number in ours:
                    journal.drop(number)
        if outcome.applied:
            store.notify("changed", f"applied {_named(outcome.applied)}, {why}.")
    return outcome


def last_decided(store: Store) -> list[Entry]:
    """What `undo` would take back."""
    with writing(store):
        return list(store.journal.last_batch().values())


def undo(store: Store, shown: Sequence[Entry]) -> Outcome:
    """Take back the last decisions, provided that they are still those that were `shown`."""
    outcome, journal = Outcome(), store.journal
    with writing(store):
        batch = journal.last_batch()
        if not batch or list(batch.values()) != list(shown):
            raise PlasticityError("There is nothing to undo, or it has changed. Run undo again.")
        journal.begin_undo(list(batch))
        _finish(store, outcome)
    return outcome


def _reparsed(change: Change) -> Change:
    """What is put in force comes from the approved bytes, not from a stored reading of them."""
    if not isinstance(change, LearningChange):
        return change
    check_id(change.id)
    parsed = None if change.after is None else learning_file.parse(change.id, change.after)
    return replace(change, learning=parsed)


def _step(store: Store, proposal: Proposal, change: Change, channel: str) -> Step:
    if isinstance(change, Swap):
        return Step(path=change.path, copies=(change.old, change.new))
    if isinstance(change, Move):
        if not os.path.lexists(change.path) or os.path.lexists(change.to):
            raise PlasticityError(f"{change.path} is gone, or {change.to} is taken.")
        return Step(path=change.path, move_to=change.to)
    path = Path(change.path) if isinstance(change, FileChange) else store.paths.learning(change.id)
    content = files.read_bytes(path)
    if (None if content is None else sha256(content)) != change.before:
        raise PlasticityError(f"{path} has changed since this was proposed, and was left alone.")
    after = None if change.after is None else change.after.encode()
    step = Step(path=str(path), before=content, after=after)
    if isinstance(change, FileChange):
        return step
    old, new = store.learnings.find(change.id), None
    if change.learning and change.after:
        latest = max((sighting.at for sighting in proposal.evidence), default=0)
        new = Approved(
            learning=change.learning,
            source=change.after,
            channel=channel,
            approved_at=store.now(),
            confidence=old.confidence if old else proposal.confidence,
            sessions=old.sessions if old else proposal.sessions,
            evidence_at=max(latest, old.evidence_at if old else 0),
        )  # A trial does not carry over: it was of other words.
    return replace(step, learning=change.id, approved_before=old, approved_after=new)


def _finish(store: Store, outcome: Outcome, recovering: bool = False) -> None:
    """Carry out the journal's open entries. Each step may already have been done."""
    journal = store.journal
    applying, undoing = journal.entries("applying"), journal.entries("undoing")
    if not applying and not undoing:
        return
    work = {number: entry.steps for number, entry in applying.items()}
    work |= {
        n: tuple(s.reversed() for s in undone.steps[::-1])
        for n, undone in reversed(undoing.items())
    }
    problems, unchanged_settings = {}, ""
    for number, steps in work.items():
        if number in undoing and undoing[number].erased:
            problems[number] = "Its text has been deleted, so it cannot be taken back."
            continue
        if unchanged_settings and any(step.move_to for step in steps):
            # The settings that were to be swapped may still run what would be moved.
            problems[number] = f"It was not moved, as {unchanged_settings} could not be changed."
            continue
        problems[number] = _write_all(steps, recovering)
        if problems[number]:
            unchanged_settings = next(
                (step.path for step in steps if step.copies), unchanged_settings
            )
    listed = {"approve": outcome.applied, "reject": outcome.rejected, "defer": outcome.deferred}
    with store.db.transaction():
        for number, steps in work.items():
            entry = applying.get(number) or undoing[number]
            if problems[number]:
                outcome.failed.append((entry.proposal.id, problems[number]))
                if number in applying:
                    journal.drop(number)
                else:  # Set aside, or it would stand before every earlier change for good.
                    journal.mark(number, "undone")
                continue
            for step in steps:
                if step.approved_after:
                    store.learnings.put(step.approved_after)
                elif step.learning:
                    store.learnings.remove(step.learning)
            if number in applying:
                store.proposals.settle(entry.proposal, entry.verdict, entry.channel)
                listed[entry.verdict].append(entry.proposal)
            else:
                store.proposals.reopen(entry.proposal, entry.verdict, entry.channel)
                outcome.undone.append(entry.proposal)
                outcome.undone_verdicts[entry.proposal.key] = entry.verdict
            journal.mark(number, "done" if number in applying else "undone")
        if any(work.values()):
            store.db.set(SNAPSHOT, "stale")
    _announce(store, outcome)
    if recovering and outcome.failed:  # The command that was cut short is not there to say so.
        name, reason = outcome.failed[0]
        store.notify("unfinished", f"an interrupted change to {name} was dropped: {reason}")


def _write_all(steps: Sequence[Step], recovering: bool) -> str:
    """Do all of one proposal's steps or none, and return what went wrong."""
    done: list[Step] = []
    try:
        for step in steps:
            if _write(step):
                done.append(step)
            elif not (recovering and step.learning):
                # After a crash, a hand edit stays and becomes a proposal; the approval holds.
                raise PlasticityError(f"{step.path} has changed since, and was left alone.")
    except (PlasticityError, OSError) as error:
        for step in reversed(done):
            _write(step.reversed())
        return str(error)
    return ""


def _write(step: Step) -> bool:
    """False if the file is neither as the step found it nor as it leaves it."""
    path, step = Path(step.path), step.loaded()
    if step.move_to:
        here, there = os.path.lexists(path), os.path.lexists(step.move_to)
        if here and not there:
            Path(step.move_to).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, step.move_to)
        return here != there
    content = files.read_bytes(path)
    if content != step.after and content == step.before:
        if step.after is None:
            path.unlink()
            if path.name == "SKILL.md" and not any(path.parent.iterdir()):
                path.parent.rmdir()
        else:
            files.replace(path, step.after, 0o644)
    return content in (step.before, step.after)


def _named(changed: Sequence[Proposal]) -> str:
    names = ", ".join(f"{proposal.kind} {proposal.id}" for proposal in changed[:3])
    return f"{names} and {len(changed) - 3} more" if len(changed) > 3 else names


def _announce(store: Store, outcome: Outcome) -> None:
    undone = [p for p in outcome.undone if outcome.undone_verdicts[p.key] == "approve"]
    if changed := outcome.applied or undone:
        names = _named(changed)
        line = f"applied {names}. To take it back: plasticity undo"
        store.notify("changed", line if outcome.applied else f"undid {names}.")
