"""Patterns for reviewers: findings and fixes that recur, and evaluations that keep failing."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from plasticity.features.feedback.agent_event import AgentEvent
from plasticity.features.feedback.pack import KnownFinding, Pack, says, words
from plasticity.features.feedback.pattern import Pattern, commonest, grouped
from plasticity.runtime.rules import GLOBAL
from plasticity.text.likeness import Meaning, Neighbours

_SAME = 0.7
_NAME_SLACK = 4  # Words by which a report's title may exceed a known finding's phrase.


def labelled(events: Sequence[AgentEvent], pack: Pack) -> list[AgentEvent]:
    """With one `type` for all wordings of a finding, a domain each, and no finding twice."""
    seen: Neighbours[str] = Neighbours()

    @cache
    def label(written: str) -> tuple[str, str]:
        if known := _known(pack, written):
            return known.type, known.domain
        meaning = Meaning(" ".join(sorted(words(written))))
        alike = (name for other, name in seen.near(meaning) if meaning.overlap(other) >= _SAME)
        name = next(alike, written)
        if name == written:
            seen.add(meaning, written)
        return name, ""

    found = []
    for event in events:
        name, domain = label(event.type) if event.type else ("", "")
        about = f"{event.type} {event.subject} {event.text} {event.cause}"
        found.append(
            replace(event, type=name, domain=event.domain or domain or pack.domain_of(about))
        )
    # An agent that reports with `observe` says the same again in its report.
    told = {(e.session, e.kind, e.type) for e in found if not e.from_report}
    return [e for e in found if not e.from_report or (e.session, e.kind, e.type) not in told]


def criteria(events: Sequence[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    findings = [each for each in events if each.kind == "finding"]
    for found in grouped(findings, lambda each: each.type).values():
        yield from _finding(found, pack)
    fixes = [each for each in events if each.kind == "fix"]
    for (scope, _), found in grouped(fixes, lambda e: (e.project, e.type)).items():
        yield _criterion("fix", scope, found, len(found) / pack.thresholds["fixes"], pack)
    evaluations = [each for each in events if each.kind == "evaluation"]
    for (scope, _), runs in grouped(evaluations, lambda e: (e.project, e.subject.lower())).items():
        passed = max((n for n, each in enumerate(runs, 1) if each.outcome == "pass"), default=0)
        if failures := runs[passed:]:
            name = failures[0].subject
            yield Pattern(
                kind="evaluation",
                name=name,
                scope=scope,
                role="review",
                domain=commonest(each.domain for each in failures),
                advice=f'Check each change against the evaluation "{name}", which keeps failing.',
                events=failures,
                progress=len(failures) / pack.thresholds["evaluations"],
                target=pack.agent_for("review"),
                severity="HIGH",
            )


def _known(pack: Pack, written: str) -> KnownFinding | None:
    for known in pack.finding:
        # Among many words, a phrase's may be there by chance.
        fitting = (
            phrase
            for phrase in (known.type, *known.match)
            if len(words(written)) <= _NAME_SLACK * len(words(phrase)) + _NAME_SLACK
        )
        if says(written, fitting):
            return known
    return None


def _finding(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    limits = pack.thresholds

    def progress(found: list[AgentEvent]) -> float:
        spread = len({each.session for each in found}) / limits["finding_sessions"]
        share = len(found) / limits["findings"]
        return share if spread >= 1 else min(share, spread)

    by_project = grouped(events, lambda each: each.project)
    reach = len(by_project.keys() - {GLOBAL}) / limits["projects"]
    if reach >= 1 and commonest(each.domain for each in events) in pack.global_domains:
        yield _criterion("finding", GLOBAL, events, max(reach, progress(events)), pack)
    elif progress(events) >= 1 > max(map(progress, by_project.values())):
        yield _criterion("finding", GLOBAL, events, progress(events), pack)  # No one project's.
    else:
        for scope, found in by_project.items():
            yield _criterion("finding", scope, found, progress(found), pack)


def _criterion(
    kind: str, scope: str, events: list[AgentEvent], progress: float, pack: Pack
) -> Pattern:
    name = events[0].type
    known = next((each for each in pack.finding if each.type == name), None)
    # Whoever reports findings is a reviewer, unless a pack knows it as something else.
    reviewing = ("review", None) if kind == "finding" else ("review",)
    reviewer = commonest(e.agent for e in events if pack.role_of(e.agent) in reviewing)
    check = f'Check every change for "{name}".'
    if kind == "fix" and (fix := commonest(each.text for each in events)):
        check += f" The usual fix: {fix[:160].rstrip('.')}."
    return Pattern(
        kind=kind,
        name=name,
        scope=scope,
        role="review",
        domain=commonest(each.domain for each in events),
        advice=f"{name[0].upper()}{name[1:]}. {known.check}" if known else check,
        events=events,
        progress=progress,
        target=reviewer or pack.agent_for("review"),
        severity=commonest(each.severity for each in events) or "HIGH",
        vouched=bool(known),
    )
