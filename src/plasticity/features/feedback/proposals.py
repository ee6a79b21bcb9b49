"""The Feedback stage: proposes Planning Recommendations and Review Criteria for agents."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from plasticity.domain import sha256, slug
from plasticity.domain.candidate import Evidence
from plasticity.domain.learning import Learning, Only, Trigger
from plasticity.domain.proposal import Proposal, ProposalData
from plasticity.features.feedback import packs
from plasticity.features.feedback.events import AgentEvent, AgentEvents
from plasticity.features.feedback.files import fields
from plasticity.features.feedback.patterns import Pattern, commonest, find
from plasticity.features.feedback.writers import for_writers
from plasticity.learn.budgeted import reworded
from plasticity.learn.owner import requeue
from plasticity.llm.model import Model
from plasticity.runtime.rules import MAIN
from plasticity.safety import untrusted
from plasticity.safety.grown import unsafe_lines
from plasticity.store import Store, changes

SOURCE = "feedback"
WRITERS = "findings"  # The source of what goes to the agent that writes the code.
TITLES = {"plan": "Planning Recommendation", "review": "Review Criterion"}
_EVIDENCE_SHOWN = 8
_WORDING_LIMIT = 400


class FeedbackData(ProposalData, frozen=True):
    wording: str = ""
    """The model's words, kept so that they are paid for once."""
    advice: str | None = msgspec.field(default=None, name="of")
    """The draft that it reworded."""


def feedback(store: Store, model: Model | None = None) -> list[Proposal]:
    ready, _ = patterns(store)
    known = {proposal.key: proposal for proposal in store.proposals.of_source(SOURCE)}
    wordings = _wordings(ready, known, model)
    proposals = [_proposal(pattern, wordings) for pattern in ready]
    for pattern in ready:
        if (earlier := known.get(key_of(pattern))) and earlier.status == "applied":
            _credit(store, earlier, pattern)
    writers = [_to_writers(pattern) for pattern in ready if pattern.kind == "finding"]
    requeue(store, WRITERS, writers)
    return requeue(store, SOURCE, proposals)


def report(store: Store, pending: Sequence[Proposal]) -> dict[str, Any]:
    """The feedback that is pending, emerging or approved, and counts of the events behind it."""
    events = AgentEvents(store.db).all()
    approved = (a.learning for a in store.in_force() if a.learning.feedback_target)
    return {
        "pending": [_summary(p, p.learning) for p in pending if p.learning],
        "for_writers": [p.summary() for p in store.proposals.open() if p.source == WRITERS],
        "emerging": [
            {"text": p.advice, "target": p.target, "confidence": p.confidence, "seen": p.seen}
            for p in patterns(store)[1]
        ],
        "approved": [{"id": e.id, "text": e.text, "target": e.feedback_target} for e in approved],
        "events": dict(Counter(event.kind for event in events)),
        "verdicts": dict(Counter(event.verdict for event in events if event.kind == "verdict")),
    }


def _summary(proposal: Proposal, learning: Learning) -> dict[str, object]:
    return {
        **proposal.summary(),
        "title": TITLES.get(learning.meta.get("feedback", {}).get("kind"), "Feedback"),
        **{key: getattr(learning, key) for key in ("scope", "source_agent", "feedback_target")},
        "fields": fields(learning, proposal.confidence),
        "evidence": [evidence.quote for evidence in proposal.evidence],
    }


def patterns(store: Store) -> tuple[list[Pattern], list[Pattern]]:
    """Those with the confidence to be proposed, and those still emerging; strongest first."""
    pack = packs.in_use(store)
    found = [p for p in find(AgentEvents(store.db).all(), pack) if not untrusted.refusal(p.advice)]
    found.sort(key=lambda pattern: (-pattern.confidence, pattern.name))
    least = pack.thresholds["confidence"]
    return [p for p in found if p.confidence >= least], [p for p in found if p.confidence < least]


def key_of(pattern: Pattern) -> str:
    return f"{SOURCE}:{pattern.kind}:{pattern.scope}:{sha256(pattern.name.lower())[:12]}"


def _proposal(pattern: Pattern, wordings: dict[str, str]) -> Proposal:
    key = key_of(pattern)
    advice = wordings.get(key) or pattern.advice
    # The fields of the rendered file stand in the learning, so that they are approved with it.
    about = {"kind": pattern.role, "seen": pattern.seen}
    if pattern.role == "review":
        text = f"{advice} Report it as {pattern.severity}."
        about["severity"] = pattern.severity
        name = f"review-{slug(pattern.name)}"
    else:
        text = advice
        about["adr"] = f"Decision: {advice} Context: {_CONTEXTS[pattern.kind]} {pattern.seen}"
        about["observations"] = str(len(pattern.events))
        name = f"plan-{slug(f'{pattern.name} {pattern.kind}')}"
    by_main = pattern.role == "plan" and any(
        e.from_report and e.agent == MAIN for e in pattern.events
    )
    learning = Learning(
        id=name,
        text=text,
        when=Trigger(always=True),
        scope=pattern.scope,
        domain=pattern.domain or "workflow",
        only=Only(agent=(pattern.target, *[MAIN] * by_main)),
        source_agent=commonest(event.agent for event in pattern.events),
        feedback_target=pattern.target,
        meta={"feedback": about},
    )
    unsafe = unsafe_lines(text)
    harm = "" if pattern.from_pack and advice == pattern.advice else untrusted.harm(text)
    locked = str(unsafe[0]) if unsafe else harm
    return Proposal(
        id=name,
        key=key,
        kind="add",
        source=SOURCE,
        text=text,
        changes=(changes.adding(learning),),
        theme=f"Feedback for {pattern.target}",
        advice="ask" if locked or pattern.kind == "threshold" else "approve",
        reason=f"{TITLES[pattern.role]}. {pattern.seen}",
        confidence=pattern.confidence,
        sessions=pattern.sessions,
        cost=len(pattern.events),
        evidence=_evidence(pattern.events),
        locked=locked,
        data=FeedbackData(wordings[key], pattern.advice).stored() if key in wordings else {},
    )


def _to_writers(pattern: Pattern) -> Proposal:
    learning = for_writers(pattern)
    unsafe = unsafe_lines(learning.text)
    locked = str(unsafe[0]) if unsafe else "" if pattern.known else untrusted.harm(learning.text)
    return Proposal(
        id=learning.id,
        key=f"{key_of(pattern)}:writers",
        kind="add",
        source=WRITERS,
        text=learning.text,
        changes=(changes.adding(learning),),
        theme="What reviewers keep finding",
        advice="ask" if locked else "approve",
        reason=f"This reaches the agent that writes the code, before any review. {pattern.seen}",
        confidence=pattern.confidence,
        sessions=pattern.sessions,
        cost=len(pattern.events),
        evidence=_evidence(pattern.events),
        locked=locked,
    )


_CONTEXTS = {
    "override": "The owner chose otherwise than was recommended.",
    "deployment": "Deployments failed for this cause.",
    "classification": "The owner corrected the classification.",
    "threshold": "Review faulted a choice that had been accepted.",
}


def _evidence(events: Sequence[AgentEvent]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(
            session=event.session,
            uuid=f"{event.kind}-{number}",
            at=event.at,
            project=event.project,
            quote=_quote(event),
            context=" ".join(
                filter(None, (event.agent, event.author and f"on {event.author}'s work"))
            ),
        )
        for number, event in enumerate(events[: -_EVIDENCE_SHOWN - 1 : -1])
    )


def _quote(event: AgentEvent) -> str:
    figures = ", ".join(f"{name} {value:g}" for name, value in event.figures.items())
    parts = {
        "finding": (event.severity, event.text or event.type, event.file),
        "override": (event.subject, f"{event.chosen} in place of {event.recommended}", event.text),
        "design": (event.subject, f"chose {event.chosen}", figures),
        "deployment": ("deployment failed", event.cause or event.text),
    }.get(event.kind, (event.kind, event.subject, event.type, event.chosen, event.text))
    return ": ".join(filter(None, parts))


def _wordings(
    ready: list[Pattern], known: dict[str, Proposal], model: Model | None
) -> dict[str, str]:
    """The model's words by proposal key. It is asked once about a draft."""
    wordings, material = {}, []
    for pattern in ready:
        earlier = known.get(key := key_of(pattern))
        if earlier and FeedbackData.of(earlier).advice == pattern.advice:
            wordings[key] = FeedbackData.of(earlier).wording
        elif not earlier or earlier.status in ("pending", "deferred"):
            draft = {"id": key, "role": pattern.role, "draft": pattern.advice}
            material.append({**draft, "examples": [_quote(e) for e in pattern.events[:-4:-1]]})
    for key, text in reworded(model, SOURCE, "agent-feedback", material).items():
        wordings[key] = "" if len(text) > _WORDING_LIMIT or unsafe_lines(text) else text
    return wordings


def _credit(store: Store, applied: Proposal, pattern: Pattern) -> None:
    """Add new sessions to approved feedback's evidence, unless it made a reviewer find them."""
    current = store.learnings.find(applied.id)
    if current and pattern.kind != "finding" and pattern.sessions > current.sessions:
        store.learnings.update(
            applied.id,
            confidence=max(current.confidence, pattern.confidence),
            sessions=pattern.sessions,
            evidence_at=max(event.at for event in pattern.events),
        )
