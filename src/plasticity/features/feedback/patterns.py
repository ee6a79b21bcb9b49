"""Finds patterns in agent events: what agents keep getting wrong, and what to tell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.describe import count
from plasticity.domain.learning import Record
from plasticity.features.feedback import packs
from plasticity.features.feedback.events import PLAN, AgentEvent
from plasticity.features.feedback.packs import (
    KnownChoice,
    KnownFinding,
    Pack,
    first_match,
    says,
    words,
)
from plasticity.runtime.rules import GLOBAL
from plasticity.store import DAY
from plasticity.text.likeness import Meaning, Neighbours
from plasticity.text.topics import BROAD

Key = TypeVar("Key", bound=Hashable)
_SAME = 0.7
_REVIEWED_WITHIN = 14 * DAY
# For each kind of pattern: the role that is told, and the threshold that its events count towards.
_KINDS: dict[str, tuple[packs.Role, packs.Threshold]] = {
    "finding": ("review", "findings"),
    "fix": ("review", "fixes"),
    "evaluation": ("review", "evaluations"),
    "override": ("plan", "overrides"),
    "deployment": ("plan", "deployments"),
    "classification": ("plan", "classifications"),
    "threshold": ("plan", "faulted_choices"),
}


class Pattern(Record, frozen=True):
    kind: str
    name: str
    """What it is about. With `kind` and `scope`, it tells the pattern from all others."""
    scope: str
    role: packs.Role
    domain: str
    advice: str
    events: Sequence[AgentEvent]
    progress: float
    """1 when it has just the evidence that its threshold asks for."""
    target: str
    severity: str = ""
    known: KnownFinding | None = None
    from_pack: bool = False
    """The advice comes from a pack, and holds no untrusted text from an event."""

    @property
    def sessions(self) -> int:
        return len({event.session for event in self.events})

    @property
    def confidence(self) -> float:
        """Strong once the threshold is met, and higher with each multiple of it."""
        low, strong, top = confidence.TENTATIVE, confidence.STRONG, confidence.NEAR_CERTAIN
        if self.progress < 1:
            return min(round(low + (strong - low) * self.progress, 2), strong - 0.01)
        return round(top - (top - strong) / self.progress, 2)

    @property
    def seen(self) -> str:
        verb = {"override": "Overridden", "finding": "Found", "fix": "Fixed"}.get(self.kind, "Seen")
        return f"{verb} {count(len(self.events), 'time')} in {count(self.sessions, 'session')}."


def grouped(
    events: Iterable[AgentEvent], key: Callable[[AgentEvent], Key]
) -> dict[Key, list[AgentEvent]]:
    groups: defaultdict[Key, list[AgentEvent]] = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return groups


def commonest(values: Iterable[str]) -> str:
    """The most frequent value in any letter case, as it was first spelt. Ignores empty ones."""
    given = [value for value in values if value]
    counts = Counter(value.casefold() for value in given)
    return max(given, key=lambda value: counts[value.casefold()], default="")


def find(events: Sequence[AgentEvent], pack: Pack) -> list[Pattern]:
    events = _labelled(events, pack)
    return [*_recommendations(events, pack), *_criteria(events, pack)]


def _labelled(events: Sequence[AgentEvent], pack: Pack) -> list[AgentEvent]:
    """Give all wordings of a finding one `type` and each event a domain, and drop repeats."""
    seen: Neighbours[str] = Neighbours()

    @cache
    def label(written: str) -> tuple[str, str]:
        if known := pack.known_finding(written):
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
        domain = event.domain or domain or pack.domain_of(about)
        found.append(replace(event, type=name, domain=domain))
    # An agent that reports with `observe` says the same again in its report.
    told = {(e.session, e.kind, e.type) for e in found if not e.from_report}
    return [e for e in found if not e.from_report or (e.session, e.kind, e.type) not in told]


def _criteria(events: Sequence[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    kinds = grouped(events, lambda event: str(event.kind))
    for found in grouped(kinds["finding"], lambda event: event.type).values():
        yield from _finding(found, pack)
    for found in grouped(kinds["fix"], lambda e: (e.project, e.type)).values():
        yield _criterion("fix", found, pack)
    for runs in grouped(kinds["evaluation"], lambda e: (e.project, e.subject.lower())).values():
        passed = max((n for n, event in enumerate(runs, 1) if event.outcome == "pass"), default=0)
        if failures := runs[passed:]:
            name = failures[0].subject
            advice = f'Check each change against the evaluation "{name}", which keeps failing.'
            pattern = _pattern("evaluation", name, advice, failures, pack)
            yield replace(pattern, target=pack.agent_for("review"), severity="HIGH")


def _finding(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    limits = pack.thresholds

    def progress(found: list[AgentEvent]) -> float:
        spread = len({event.session for event in found}) / limits["finding_sessions"]
        share = len(found) / limits["findings"]
        return share if spread >= 1 else min(share, spread)

    by_project = grouped(events, lambda event: event.project)
    reach = len(by_project.keys() - {GLOBAL}) / limits["projects"]
    overall = replace(_criterion("finding", events, pack), scope=GLOBAL, progress=progress(events))
    if reach >= 1 and overall.domain in pack.global_domains:
        yield replace(overall, progress=max(reach, progress(events)))
    elif progress(events) >= 1 > max(map(progress, by_project.values())):
        yield overall  # Only the projects together have enough evidence.
    else:
        for found in by_project.values():
            yield replace(_criterion("finding", found, pack), progress=progress(found))


def _criterion(kind: str, events: list[AgentEvent], pack: Pack) -> Pattern:
    name = events[0].type
    known = next((entry for entry in pack.finding if entry.type == name), None)
    check = f'Check every change for "{name}".'
    if kind == "fix" and (fix := commonest(event.text for event in events)):
        check += f" The usual fix: {fix[:160].rstrip('.')}."
    advice = f"{name[0].upper()}{name[1:]}. {known.check}" if known else check
    severity = commonest(event.severity for event in events) or "HIGH"
    pattern = _pattern(kind, name, advice, events, pack)
    return replace(pattern, severity=severity, known=known, from_pack=bool(known))


def _recommendations(events: Sequence[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    for found in grouped(events, lambda event: event.project).values():
        kinds = grouped(found, lambda event: str(event.kind))
        yield from _overrides([e for e in kinds["override"] if not e.from_report], pack)
        yield from _repeated([e for e in kinds["override"] if e.from_report], pack)
        yield from _deployments(kinds["deployment"], pack)
        yield from _classifications(kinds["classification"], pack)
        yield from _faulted(kinds["design"], kinds["finding"], kinds["override"], pack)


def _pattern(
    kind: str, name: str, advice: str, events: Sequence[AgentEvent], pack: Pack, domain: str = ""
) -> Pattern:
    role, threshold = _KINDS[kind]
    # An agent that no pack knows has the role that its events imply. Any agent may report a fix.
    roles = (role,) if kind == "fix" else (role, None)
    agent = commonest(event.agent for event in events if pack.role_of(event.agent) in roles)
    return Pattern(
        kind=kind,
        name=name,
        scope=events[0].project,
        role=role,
        domain=domain or commonest(event.domain for event in events),
        advice=advice,
        events=events,
        progress=len(events) / pack.thresholds[threshold],
        target=agent or pack.agent_for(role),
    )


def _filled(template: str, **values: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _overrides(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    real = (event for event in events if event.chosen.casefold() != event.recommended.casefold())
    for found in grouped(real, lambda e: words(e.subject) or e.subject.lower()).values():
        subject, chosen = found[0].subject, commonest(event.chosen for event in found)
        agreeing = [event for event in found if event.chosen.casefold() == chosen.casefold()]
        recommended = commonest(event.recommended for event in agreeing)
        known = first_match(pack.override, f"{recommended} {chosen}")
        template = known.advice if known else "Use {chosen} for {subject}, not {recommended}."
        if 2 * len(agreeing) <= len(found):
            template = "Ask the owner before you choose for {subject}: they often choose otherwise."
        advice = _filled(template, subject=subject, chosen=chosen, recommended=recommended)
        yield _pattern("override", subject, advice, found, pack, known.domain if known else "")


def _repeated(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    """Of overrides in transcripts, whose subjects are too loose to go by, those that say alike."""
    groups: list[list[AgentEvent]] = []
    for event in events:
        if alike := next((g for g in groups if any(_is_repeat(event, e) for e in g)), None):
            alike.append(event)
        else:
            groups.append([event])
    for found in groups:
        # One plan may be sent back again and again for one thing.
        if (sessions := len({event.session for event in found})) < 2:
            continue
        said = min(found, key=lambda event: ("?" in event.chosen, len(event.chosen)))
        advice = f'For {said.subject}, recommend "{said.chosen}", not "{said.recommended}".'
        if said.subject == PLAN:
            advice = f'Before you present a plan, see that it answers this: "{said.chosen}"'
        pattern = _pattern("override", found[0].chosen, advice, found, pack)
        yield replace(pattern, progress=sessions / pack.thresholds["overrides"])


def _is_repeat(one: AgentEvent, other: AgentEvent) -> bool:
    if PLAN not in (one.subject, other.subject):
        same_matter = words(one.subject) == words(other.subject)
        same_matter |= words(one.recommended) == words(other.recommended)
        return same_matter and _plain(one.chosen) == _plain(other.chosen)
    mine, theirs = Meaning(one.chosen), Meaning(other.chosen)
    shared = len((mine.terms & theirs.terms) - BROAD)
    close = max(mine.within(theirs), theirs.within(mine)) >= _SAME
    return one.subject == other.subject and close and shared > 0 and not mine.opposes(theirs)


def _plain(choice: str) -> object:
    return words(choice) or choice.casefold()


def _deployments(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    failed = (event for event in events if event.outcome == "fail")
    causes = grouped(failed, lambda e: first_match(pack.deployment, f"{e.cause} {e.text}"))
    for known, found in causes.items():
        if known:
            yield _pattern("deployment", known.type, known.advice, found, pack, known.domain)


def _classifications(events: list[AgentEvent], pack: Pack) -> Iterator[Pattern]:
    for calls in grouped(events, lambda e: (e.recommended or e.chosen).lower()).values():
        if not (wrong := [event for event in calls if event.corrected]):
            continue
        name = wrong[0].recommended or wrong[0].chosen
        advice = f'Check again before you classify a task as "{name}".'
        if right := commonest(event.chosen for event in wrong if event.recommended):
            advice += f' The owner has mostly corrected it to "{right}".'
        if sure := [event.confidence for event in wrong if event.confidence is not None]:
            advice += f" It was wrong at a confidence of up to {max(sure):g}."
        pattern = _pattern("classification", name, advice, wrong, pack)
        is_rare = 4 * len(wrong) < len(calls)  # A few misses among many right calls.
        yield replace(pattern, progress=min(pattern.progress, 0.9)) if is_rare else pattern


def _faulted(
    choices: list[AgentEvent], findings: list[AgentEvent], overrides: list[AgentEvent], pack: Pack
) -> Iterator[Pattern]:
    overridden = {(event.session, event.subject.lower()) for event in overrides}
    faulted: dict[tuple[str, KnownChoice | None], list[tuple[AgentEvent, list[AgentEvent]]]] = {}
    for choice in choices:
        if (choice.session, choice.subject.lower()) in overridden:
            continue
        later = [f for f in findings if 0 <= f.at - choice.at <= _REVIEWED_WITHIN]
        known = first_match(pack.choice, " ".join(choice.figures))
        if known and (faults := [f for f in later if _faults(f, choice, known.domain)]):
            figure = next((name for name in choice.figures if says(name, known.match)), "")
            # A choice made below the stricter threshold would have been made all the same.
            if figure and choice.figures[figure] >= known.threshold:
                faulted.setdefault((known.match[0], known), []).append((choice, faults))
                continue
        if faults := [f for f in later if _faults(f, choice)]:
            faulted.setdefault((choice.chosen.lower(), None), []).append((choice, faults))
    for (name, known), cases in faulted.items():
        made = [choice for choice, _ in cases]
        faults = list({id(event): event for _, found in cases for event in found}.values())
        advice = _filled(known.advice, threshold=f"{known.threshold:g}") if known else ""
        pattern = _pattern("threshold", name, advice or _stricter(made, faults), made, pack)
        yield replace(pattern, events=[*made, *faults], domain=pattern.domain or faults[0].domain)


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
    chosen, found = choices[0].chosen, commonest(f.type for f in faults)
    outcome = f'Review found "{found}" after {chosen} was chosen for {choices[0].subject}.'
    figures = [name for name in choices[0].figures if not says(name, ["threshold"])]
    if not figures:
        return f"Be stricter before you choose {chosen}. {outcome}"
    least = min(event.figures[figures[0]] for event in choices if figures[0] in event.figures)
    limit = f"{figures[0]} is below {least:g}"
    return f"Use a stricter threshold: choose {chosen} only if {limit}. {outcome}"
