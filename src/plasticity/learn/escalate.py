"""Proposes more force for a learning that was delivered, and that is still not being followed.

Either the owner had to repeat it, or the agent keeps making the call that it pauses.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from plasticity.domain.candidate import Evidence
from plasticity.domain.describe import count
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import Proposal, ProposalData
from plasticity.rules import escalation
from plasticity.store import Store, changes
from plasticity.text.likeness import Meaning, Neighbours

SOURCE = "escalate"
_SAME = 0.6
_EVIDENCE_SHOWN = 8
_PUSHES = 3  # One or two may be the exceptions that a pause is there to allow.


class EscalationData(ProposalData, frozen=True):
    repeats: Sequence[str] = ()
    """The uuids of the corrections that called for it. Pushing through a pause has none."""


def escalate(store: Store, skip: Collection[str] = ()) -> list[Proposal]:
    """Bring the queue up to date, and return this stage's open proposals."""
    # An edit would end a running trial.
    in_force = {each.learning.id: each for each in store.in_force() if not each.trial}
    earlier = [each for each in store.proposals.of_source(SOURCE) if each.status == "applied"]
    # Each step up needs repeats of its own.
    spent = {uuid for proposal in earlier for uuid in EscalationData.of(proposal).repeats}
    always = [each.learning for each in store.learnings.all() if each.learning.when.always]
    proposals = []
    for name, repeats in _repeats(store, in_force).items():
        fresh = [repeat for repeat in repeats if repeat.uuid not in spent]
        if fresh and name not in skip and (found := _proposal(in_force[name], fresh, always)):
            proposals.append(found)
    raised = {*skip, *(name for proposal in proposals for name in proposal.learnings)}
    proposals += _blocks(store, {n: a for n, a in in_force.items() if n not in raised})
    with store.db.transaction():
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        return store.proposals.offer(proposals)


def _blocks(store: Store, in_force: Mapping[str, Approved]) -> Iterator[Proposal]:
    pushed = defaultdict[str, list[int]](list)
    for pushes in store.firings.pushes():
        approved = in_force.get(pushes.learning)
        if approved and approved.learning.action == "pause" and pushes.last >= approved.approved_at:
            pushed[pushes.learning].append(pushes.times)
    for name, times in pushed.items():
        if sum(times) < _PUSHES:
            continue
        approved = in_force[name]
        yield Proposal(
            id=f"block-{name}"[:100],
            key=f"{SOURCE}:pushed:{name}:{approved.approved_at}",
            kind="edit",
            source=SOURCE,
            text=approved.learning.text,
            changes=(changes.replacing(approved, replace(approved.learning, action="block")),),
            learnings=(name,),
            theme="Paused, and done anyway",
            advice="ask",
            reason=f"The agent went through its pause {count(sum(times), 'time')}, in "
            f"{count(len(times), 'session')}. This blocks the call, retries included. If the "
            "agent was right, narrow the rule instead.",
            confidence=approved.confidence,
            # Rounded down to a power of two, so that a rejected one waits for much more evidence.
            sessions=1 << (len(times).bit_length() - 1),
            cost=sum(times),
        )


def _repeats(store: Store, in_force: Mapping[str, Approved]) -> dict[str, list[Evidence]]:
    """The corrections that say what a learning says, made after their session had been given it."""
    delivered = store.firings.first_deliveries()
    reached = [in_force[name] for name in sorted({n for n, _ in delivered} & in_force.keys())]
    if not reached:
        return {}
    index: Neighbours[str] = Neighbours()
    for learning in (approved.learning for approved in reached):
        for text in {learning.text, learning.prevents.correction} - {""}:
            index.add(Meaning(text), learning.id)
    sessions = {session for _, session in delivered}
    found = defaultdict[str, dict[str, Evidence]](dict)
    for candidate in store.candidates.kept_since(min(approved.approved_at for approved in reached)):
        evidence = [seen for seen in candidate.evidence if seen.session in sessions]
        if candidate.kind != "correction" or not candidate.draft or not evidence:
            continue
        said = Meaning(candidate.draft.text)
        for meaning, name in index.near(said):
            if _says_the_same(said, meaning):
                late = (e for e in evidence if int(delivered.get((name, e.session), 2**62)) <= e.at)
                found[name] |= {seen.uuid: seen for seen in late}
    return {name: list(by_uuid.values()) for name, by_uuid in found.items()}


def _says_the_same(said: Meaning, meaning: Meaning) -> bool:
    enough = len(said.terms & meaning.terms) >= min(2, len(meaning.terms))
    close = max(said.within(meaning), meaning.within(said)) >= _SAME
    return enough and close and not said.opposes(meaning)


def _proposal(
    approved: Approved, repeats: list[Evidence], always: Sequence[Learning]
) -> Proposal | None:
    learning = approved.learning
    stronger, how = escalation.stronger(learning, always)
    if stronger == learning:
        return None
    sessions = len({repeat.session for repeat in repeats})
    return Proposal(
        id=f"escalate-{learning.id}"[:100],
        key=f"{SOURCE}:{learning.id}:{stronger.action}:{approved.approved_at}",
        kind="edit",
        source=SOURCE,
        text=learning.text,
        changes=(changes.replacing(approved, stronger),),
        learnings=(learning.id,),
        theme="Delivered, and still broken",
        advice="approve" if sessions > 1 else "ask",
        reason=f"You said it again after its delivery, in {count(sessions, 'session')}. {how}",
        confidence=approved.confidence,
        sessions=sessions,
        cost=len(repeats),
        evidence=tuple(repeats[-_EVIDENCE_SHOWN:]),
        data=EscalationData([repeat.uuid for repeat in repeats]).stored(),
    )
