"""Patterns for planners: overrides, failed deployments, wrong calls and faulted choices."""

import re
from collections.abc import Iterator, Sequence

from plasticity.features.feedback.agent_event import AgentEvent
from plasticity.features.feedback.pack import KnownChoice, Pack, first_match, says, words
from plasticity.features.feedback.pattern import Pattern, commonest, grouped
from plasticity.store.store import DAY

_REVIEWED_WITHIN = 14 * DAY


def recommendations(events: Sequence[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    for found in grouped(events, lambda each: each.project).values():
        kinds = grouped(found, lambda each: str(each.kind))
        yield from _overrides(kinds["override"], pack)
        yield from _deployments(kinds["deployment"], pack)
        yield from _classifications(kinds["classification"], pack)
        yield from _faulted(kinds["design"], kinds["finding"], kinds["override"], pack)


def _pattern(
    kind: str,
    name: str,
    advice: str,
    events: Sequence[AgentEvent],
    progress: float,
    pack: Pack,
    domain: str = "",
) -> Pattern:
    planner = commonest(e.agent for e in events if pack.role_of(e.agent) in ("plan", None))
    return Pattern(
        kind=kind,
        name=name,
        scope=events[0].project,
        role="plan",
        domain=domain or commonest(each.domain for each in events),
        advice=advice,
        events=events,
        progress=progress,
        target=planner or pack.agent_for("plan"),
    )


def _filled(template: str, **values: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _overrides(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    real = (each for each in events if each.chosen.casefold() != each.recommended.casefold())
    for found in grouped(real, lambda each: words(each.subject) or each.subject.lower()).values():
        subject, chosen = found[0].subject, commonest(each.chosen for each in found)
        agreeing = [each for each in found if each.chosen.casefold() == chosen.casefold()]
        recommended = commonest(each.recommended for each in agreeing)
        known = first_match(pack.override, f"{recommended} {chosen}")
        template = known.advice if known else "Use {chosen} for {subject}, not {recommended}."
        if 2 * len(agreeing) <= len(found):
            template = "Ask the owner before you choose for {subject}: they often choose otherwise."
        advice = _filled(template, subject=subject, chosen=chosen, recommended=recommended)
        progress = len(found) / pack.thresholds["overrides"]
        yield _pattern(
            "override", subject, advice, found, progress, pack, known.domain if known else ""
        )


def _deployments(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    failed = (each for each in events if each.outcome == "fail")
    causes = grouped(failed, lambda each: first_match(pack.deployment, f"{each.cause} {each.text}"))
    for known, found in causes.items():
        if known:
            progress = len(found) / pack.thresholds["deployments"]
            yield _pattern(
                "deployment", known.type, known.advice, found, progress, pack, known.domain
            )


def _classifications(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    for calls in grouped(events, lambda each: (each.recommended or each.chosen).lower()).values():
        if not (wrong := [each for each in calls if each.corrected]):
            continue
        name = wrong[0].recommended or wrong[0].chosen
        advice = f'Check again before you classify a task as "{name}".'
        if right := commonest(each.chosen for each in wrong if each.recommended):
            advice += f' The owner has mostly corrected it to "{right}".'
        if sure := [each.confidence for each in wrong if each.confidence is not None]:
            advice += f" It was wrong at a confidence of up to {max(sure):g}."
        progress = len(wrong) / pack.thresholds["classifications"]
        # A few misses among many right calls are no pattern.
        progress = progress if 4 * len(wrong) >= len(calls) else min(progress, 0.9)
        yield _pattern("classification", name, advice, wrong, progress, pack)


def _faulted(
    choices: list[AgentEvent], findings: list[AgentEvent], overrides: list[AgentEvent], pack: Pack
) -> Iterator[Pattern]:
    overridden = {(each.session, each.subject.lower()) for each in overrides}
    faulted: dict[tuple[str, KnownChoice | None], list[tuple[AgentEvent, list[AgentEvent]]]] = {}
    for choice in choices:
        if (choice.session, choice.subject.lower()) in overridden:
            continue
        later = [each for each in findings if 0 <= each.at - choice.at <= _REVIEWED_WITHIN]
        known = first_match(pack.choice, " ".join(choice.figures))
        if known and (faults := [each for each in later if _faults(each, choice, known.domain)]):
            figure = next((name for name in choice.figures if says(name, known.match)), "")
            # A choice made below the stricter threshold would have been made all the same.
            if figure and choice.figures[figure] >= known.threshold:
                faulted.setdefault((known.match[0], known), []).append((choice, faults))
                continue
        if faults := [each for each in later if _faults(each, choice)]:
            faulted.setdefault((choice.chosen.lower(), None), []).append((choice, faults))
    for (name, known), cases in faulted.items():
        made = [choice for choice, _ in cases]
        faults = list({id(each): each for _, found in cases for each in found}.values())
        advice = _filled(known.advice, threshold=f"{known.threshold:g}") if known else ""
        progress = len(made) / pack.thresholds["faulted_choices"]
        pattern = _pattern(
            "threshold", name, advice or _stricter(made, faults), made, progress, pack
        )
        domain = pattern.domain or faults[0].domain
        yield Pattern(**{**vars(pattern), "events": [*made, *faults], "domain": domain})


def _faults(finding: AgentEvent, choice: AgentEvent, domain: str = "") -> bool:
    """Whether a finding is about what was chosen: by name, or else by session and domain."""
    if domain and finding.domain != domain:
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{finding.file} {finding.text}")
    if says(finding.subject or f"{spaced} {finding.file} {finding.text}", [choice.subject]):
        return True
    same_work = not finding.subject and finding.session == choice.session
    return same_work and bool(finding.domain) and finding.domain == (domain or choice.domain)


def _stricter(choices: list[AgentEvent], faults: list[AgentEvent]) -> str:
    chosen, found = choices[0].chosen, commonest(each.type for each in faults)
    outcome = f'Review found "{found}" after {chosen} was chosen for {choices[0].subject}.'
    figures = [name for name in choices[0].figures if not says(name, ["threshold"])]
    if not figures:
        return f"Be stricter before you choose {chosen}. {outcome}"
    least = min(each.figures[figures[0]] for each in choices if figures[0] in each.figures)
    limit = f"{figures[0]} is below {least:g}"
    return f"Use a stricter threshold: choose {chosen} only if {limit}. {outcome}"
