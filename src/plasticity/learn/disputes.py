"""When the owner says that a learning is wrong: lowers its confidence, and proposes a change."""

import re
from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.events import Turn
from plasticity.domain.learning import Approved, Learning, Prevents, Trigger
from plasticity.domain.proposal import Proposal
from plasticity.learn import sentences, standing
from plasticity.learn.drafts import Place, draft, key_for
from plasticity.safety.redact import redact
from plasticity.store import Store
from plasticity.store.database import MetaKey
from plasticity.text.likeness import Meaning
from plasticity.text.screened import Screened

SOURCE = "dispute"
_LOSS = 0.2
_COUNTED = MetaKey[list[str]]("disputes-counted", [], list[str])
# Not "that lint rule" or "the validation rule", which belong to the code.
_OURS = (
    r"\b(?:that|this|the|your|my) (?!(?:\w*lint\w*|css|validation|firewall|business|type) )"
    r"(?:\S+ ){0,3}?(?:rule|learning|reminder|guard|instruction)\b"
)
_DISPUTE = Screened(
    rf"{_OURS}[^.?]{{0,60}}?(?:(?:'s|\bis|\bwas) (?:\w+ )?(?:wrong|incorrect|outdated|out of date|"
    r"obsolete|stale|a mistake|too strict)|no longer (?:applies|holds|true)|"
    r"\b(?:doesn't|does not) apply any ?more)\b"
    rf"|^(?:forget|retire|scrap|stop following) {_OURS}",
    re.I,
)
_ITS_OWN_WORDS = Meaning(
    "rule learning reminder guard instruction wrong incorrect outdated date obsolete stale mistake "
    "strict longer applies holds true anymore forget retire scrap following plasticity"
).terms


def detect(turn: Turn, place: Place) -> Candidate | None:
    """Its draft is the rule that the owner gave instead, if any, or else the complaint."""
    said = sentences.without_pastes(turn.text[:1000])
    if not _DISPUTE.search(said):
        return None
    parts = [c for part in sentences.split(redact(said)) for c in re.split(r"[;:] | [-—] ", part)]
    at = next((n for n, part in enumerate(parts) if _DISPUTE.search(part)), None)
    if at is None or parts[at].endswith("?"):
        return None
    rest = [parts[at].partition(", ")[2], *parts[at + 1 : at + 2]]
    orders = (
        sentences.as_directive(re.sub(r" (?:now|instead)\W*$", "", part)) for part in rest if part
    )
    instead = next((text for text in orders if standing.form_of(text, text) != "remark"), "")
    learning = draft(instead or parts[at], Trigger(always=bool(instead)), scope=place.project)
    evidence = (place.evidence(turn, " ".join(parts[at : at + 2])),)
    key = key_for(SOURCE, turn.uuid)
    if learning is None:
        return None
    return Candidate(key=key, kind="correction", draft=learning, evidence=evidence)


def is_dispute(candidate: Candidate) -> bool:
    return candidate.key.startswith(f"{SOURCE}-")


def propose(store: Store) -> list[Proposal]:
    """Bring the queue up to date, and return this stage's open proposals."""
    earlier = store.proposals.of_source(SOURCE)
    settled = {key for old in earlier if old.status == "applied" for key in old.candidates}
    said = [c for c in store.candidates.listed() if is_dispute(c) and c.key not in settled]
    delivered = store.firings.first_deliveries() if said else {}
    in_force, disputed = store.in_force() if said else [], defaultdict(list)
    for candidate in said:
        if target := _target(candidate.evidence[0], in_force, delivered):
            disputed[target.learning.id].append(candidate)
    with store.db.transaction():
        proposals = [_proposal(store, name, found) for name, found in disputed.items()]
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        return store.proposals.offer(proposals)


def _target(
    seen: Evidence, in_force: list[Approved], delivered: Mapping[tuple[str, str], float]
) -> Approved | None:
    """The learning that the words name or, if they name none, the last that the session met."""
    words = Meaning(seen.quote).terms - _ITS_OWN_WORDS
    ranked = []
    for approved in in_force:
        learning, met = approved.learning, delivered.get((approved.learning.id, seen.session), 0)
        met = met if met <= seen.at else 0
        shared = len(words & Meaning(f"{learning.id} {learning.text}").terms)
        holds = approved.approved_at <= seen.at and learning.scope in ("global", seen.project)
        if holds and (shared > (0 if met or len(words) < 3 else 1) or (met and not words)):
            ranked.append(((shared, met), approved))
    ranked.sort(key=lambda pair: pair[0], reverse=True)
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[0][0] > ranked[1][0])
    return ranked[0][1] if is_clear else None


def _proposal(store: Store, name: str, said: list[Candidate]) -> Proposal:
    from plasticity.learn.owner import archiving  # A sweep needs only `detect`.
    from plasticity.store import changes

    counted = store.db.get(_COUNTED)
    if fresh := [candidate.key for candidate in said if candidate.key not in counted]:
        lowered = store.learnings.get(name).confidence - _LOSS * len(fresh)
        store.learnings.update(name, confidence=confidence.clamp(lowered))
        store.db.set(_COUNTED, counted + fresh)
    current, evidence = store.learnings.get(name), [c.evidence[0] for c in said]
    last = max(said, key=lambda candidate: candidate.evidence[0].at).draft
    instead = replacement(store, current, last.text) if last and last.when.always else None
    return Proposal(
        id=f"{'edit' if instead else 'retire'}-{name}"[:100],
        key=f"{SOURCE}:{name}:{current.approved_at}",
        kind="edit" if instead else "retire",
        source=SOURCE,
        text=(instead or current.learning).text,
        changes=(changes.replacing(current, instead),) if instead else archiving(store, current),
        learnings=(name,),
        candidates=tuple(candidate.key for candidate in said),
        theme="Rules that you called wrong",
        reason=f"You said that {name} is wrong. To word it yourself: plasticity edit {name}",
        confidence=confidence.OWNER_WROTE,
        sessions=len({seen.session for seen in evidence}),
        cost=len(evidence),
        evidence=tuple(evidence),
    )


def replacement(store: Store, current: Approved, text: str) -> Learning:
    """`current` with new words. Its old triggers go, as they would hold the old rule."""
    from plasticity.learn.teaching import taught

    fresh = replace(current.learning, text=text, absorbed_by="", prevents=Prevents(correction=text))
    return taught(store, fresh).learning
