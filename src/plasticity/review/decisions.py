"""Carries out the owner's decisions, each only for the exact proposal that was shown."""

from collections.abc import Iterable
from pathlib import PurePath

from msgspec.structs import replace

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.proposal import (
    ChoiceTexts,
    Decision,
    FileChange,
    LearningChange,
    Proposal,
    Verdict,
)
from plasticity.learn import unsafe_content
from plasticity.review.apply import Outcome, apply, writing
from plasticity.review.checks import Checker
from plasticity.safety import untrusted
from plasticity.store import Store, learning_file
from plasticity.text import extension


def decision(proposal: Proposal, verdict: Verdict, choice: str = "") -> Decision:
    return Decision(proposal=proposal.id, verdict=verdict, hash=proposal.hash, choice=choice)


def decide(store: Store, decisions: Iterable[Decision], channel: str) -> Outcome:
    """The caller vouches that the owner made these decisions, through `channel`."""
    result, approved = Outcome(), []
    with writing(store):
        with store.db.transaction():
            for shown in {made.proposal: made for made in decisions}.values():
                try:
                    proposal = _as_shown(store, shown)
                except PlasticityError as error:
                    result.failed.append((shown.proposal, str(error)))
                    continue
                if shown.verdict == "approve":
                    approved.append(proposal)
                elif shown.verdict == "reject":
                    store.proposals.settle(proposal, "rejected", shown.verdict, channel)
                    result.rejected.append(proposal)
                else:
                    store.proposals.settle(proposal, "deferred", shown.verdict, channel)
                    result.deferred.append(proposal)
        outcome = apply(store, approved, channel)
        if not any(proposal.status == "pending" for proposal in store.proposals.open()):
            store.retract("digest")
    result.applied, result.failed = outcome.applied, result.failed + outcome.failed
    return result


def chosen(proposal: Proposal, choice: str) -> Proposal:
    """The proposal in the form that the owner picked."""
    if choice and choice not in proposal.choices:
        raise PlasticityError(f"{proposal.id} has no choice {choice!r}.")
    if not choice:
        return proposal
    text = ChoiceTexts.of(proposal).texts.get(choice, proposal.text)
    picked = replace(proposal, changes=proposal.choices[choice], choices={}, text=text)
    return (
        replace(picked, locked=unsafe_content.lock(picked))
        if picked.kind in unsafe_content.KINDS
        else picked
    )


def editable(proposal: Proposal, choice: str = "") -> str | None:
    """The text of the file that the owner may edit before approving, if there is one."""
    found = _text_change(chosen(proposal, choice))
    return found.after if found else None


def edited(store: Store, proposal: Proposal, source: str, choice: str = "") -> Proposal:
    """The proposal with `source` as its file. Raises with the offending line if that is invalid."""
    proposal = chosen(proposal, choice)
    changes, change = list(proposal.changes), _text_change(proposal)
    if change is None:
        raise PlasticityError(f"{proposal.id} has no text to edit.")
    position, text, locked = changes.index(change), proposal.text, untrusted.harm(source)
    if isinstance(change, LearningChange):
        learning = learning_file.parse(change.id, source)
        changes[position] = replace(change, after=source, learning=learning)
        locked = untrusted.refusal(learning.text) or untrusted.harm(learning.text)
        text = learning.text if change.learning and text == change.learning.text else text
    else:
        if proposal.kind == "grow" and change.before is None:
            extension.check(PurePath(change.path), source)
        changes[position] = replace(change, after=source)
    result = replace(
        proposal, changes=tuple(changes), choices={}, text=text, locked=locked, edited=True
    )
    if result.kind in unsafe_content.KINDS:
        if refusal := unsafe_content.refusal(result):
            raise PlasticityError(f"{refusal}.")
        if isinstance(change, FileChange):
            result = replace(result, locked=unsafe_content.lock(result))
        result = replace(result, advice="reject" if result.locked else "ask")
    Checker(store).check(result)
    return result


def save_edit(store: Store, shown: Decision, source: str) -> Proposal:
    """Keep an edit in the queue. It approves nothing, and drops any staged decision."""
    with store.lock(), store.db.transaction():
        proposal = edited(store, _as_shown(store, shown), source)
        store.proposals.put(proposal)
        store.proposals.unstage(proposal.key)
    return proposal


def _text_change(proposal: Proposal) -> LearningChange | FileChange | None:
    """The first change that writes text, other than the archive's copy of a retired learning."""
    writes = [
        change for change in proposal.changes if isinstance(change, (LearningChange, FileChange))
    ]
    retired = {change.before for change in writes if change.after is None}
    return next((c for c in writes if c.after is not None and sha256(c.after) not in retired), None)


def _as_shown(store: Store, shown: Decision) -> Proposal:
    proposal = store.proposals.get(shown.proposal)
    if not proposal.has_hash(shown.hash):
        raise PlasticityError(
            f"It changed after it was shown. See it again: plasticity review {proposal.id}"
        )
    return chosen(proposal, shown.choice)
