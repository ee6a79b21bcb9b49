"""Carries out the owner's decisions, each only for the exact proposal that was shown."""

from collections.abc import Iterable
from pathlib import PurePath

from msgspec.structs import replace

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.proposal import (
    FROM_FILE,
    VERDICT_NOUNS,
    ChoiceTexts,
    Decision,
    FileChange,
    LearningChange,
    Proposal,
    Verdict,
)
from plasticity.learn import unsafe_content, written
from plasticity.learn.owner import archive_path
from plasticity.review.apply import Outcome, apply, writing
from plasticity.review.checks import Checker
from plasticity.safety import untrusted
from plasticity.store import Store, files
from plasticity.store.journal import Entry, Step
from plasticity.text import extension

_WARINESS = {"approve": 0, "defer": 1, "reject": 2}


def decision(proposal: Proposal, verdict: Verdict, choice: str = "") -> Decision:
    return Decision(proposal=proposal.id, verdict=verdict, hash=proposal.hash, choice=choice)


def decide(store: Store, decisions: Iterable[Decision], channel: str) -> Outcome:
    """The caller vouches that the owner made these decisions, through `channel`."""
    failed, approved, declined = [], [], []
    with writing(store):
        for shown in {made.proposal: made for made in decisions}.values():
            try:
                proposal = _as_shown(store, shown)
            except PlasticityError as error:
                failed.append((shown.proposal, str(error)))
                continue
            if shown.verdict == "approve":
                approved.append(proposal)
            else:
                whole = store.proposals.get(shown.proposal)  # With all its forms, for an undo.
                steps = _restoring(store, whole) if shown.verdict == "reject" else ()
                declined.append(Entry(whole, steps, channel, shown.verdict))
        outcome = apply(store, approved, channel, declined)
        if not any(proposal.status == "pending" for proposal in store.proposals.open()):
            store.retract("digest")
    outcome.failed[:0] = failed
    outcome.notes = [
        f"The file of {entry.proposal.learnings[0]} has its approved text again. "
        f"The rejected text is in {entry.steps[0].path}"
        for entry in declined
        if entry.steps and entry.proposal in outcome.rejected
    ]
    return outcome


def _restoring(store: Store, proposal: Proposal) -> tuple[Step, ...]:
    """For a rejected hand edit: keep a copy of the file, and put its approved text back."""
    if (proposal.source, proposal.kind) != (FROM_FILE, "edit"):
        return ()
    (name,), (change,) = proposal.learnings, proposal.changes
    path, current = store.paths.learning(name), store.learnings.find(name)
    content = files.read_bytes(path)
    assert isinstance(change, LearningChange)
    if current is None or content is None or sha256(content) != change.before:
        return ()  # A later edit is another proposal.
    copy = archive_path(store, "rejected", name)
    return Step(str(copy), None, content), Step(str(path), content, current.source.encode())


def kept_from_group(proposal: Proposal, verdict: str, staged: Decision | None) -> str:
    """Why a verdict on a whole card or queue passes over this proposal, or nothing."""
    if staged and verdict and _WARINESS[staged.verdict] > _WARINESS[verdict]:
        return f"has your {VERDICT_NOUNS[staged.verdict]} staged"
    return f"is locked: {proposal.locked}" if proposal.locked and verdict == "approve" else ""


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
        source, learning = written.read(store, change.id, source)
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
