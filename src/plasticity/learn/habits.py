"""Finds what recurs in session after session: the owner's requests, and sequences of commands."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from plasticity.domain import slug
from plasticity.domain.candidate import Candidate
from plasticity.domain.confidence import TENTATIVE
from plasticity.domain.events import Call, Turn
from plasticity.domain.learning import Learning, Prevents, Trigger
from plasticity.learn import sentences
from plasticity.learn.drafts import Place, draft, key_for
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.shell import pipelines
from plasticity.runtime.words import terms
from plasticity.safety.untrusted import depersonalize
from plasticity.text import topics

SESSIONS_NEEDED = 3
_TURN_LIMIT = 400
_NO_REQUEST = re.compile(
    r"(?:i|it|its|we|you|the|an?|this|that|there|these|my|"
    r"what|why|how|where|is|are|do|does|did)\b|\W|\d",
    re.I,
)
# Requests made only of these words steer the conversation, and are no habit.
_STEERING = frozenset(
    terms(
        "continue proceed ahead keep going next try retry look good great perfect fine sound thank "
        "implement plan fix work start step left right correct sure lgtm think change commit push"
    )
)


def with_corrections(
    turns: Sequence[Turn],
    corrected: Mapping[str, Candidate],
    place: Place,
    seen_before: Callable[[str], bool],
) -> Iterator[Candidate]:
    """Each turn's correction and, unless that is a clear one, its habits."""
    for turn in turns:
        if found := corrected.get(turn.uuid):
            yield found
        if not found or found.strength <= TENTATIVE:
            yield from detect(turn, place, seen_before)


def detect(turn: Turn, place: Place, seen_before: Callable[[str], bool]) -> Iterator[Candidate]:
    if len(turn.text) > _TURN_LIMIT:
        return
    for sentence in sentences.split(turn.text):
        text = sentences.as_directive(sentence)
        if text.endswith("?") or _NO_REQUEST.match(text):
            continue
        meaning = set(terms(text))
        if not 2 <= len(meaning) <= 10 or meaning <= _STEERING:
            continue
        scope = GLOBAL if topics.holds_everywhere(text) else place.project
        key = key_for("habit", scope, *sorted(meaning))
        # Most requests never come again, so the first sighting keeps a hash and no words.
        learning, quote = None, ""
        if seen_before(key):
            prevents, quote = Prevents(correction=depersonalize(text)), sentence
            advice = f"Without waiting to be asked, when it applies: {text}"
            named = {"id": slug(depersonalize(text)), "domain": topics.domain_of(text)}
            learning = draft(advice, Trigger(always=True), scope=scope, prevents=prevents, **named)
        evidence = (place.evidence(turn, quote),)
        yield Candidate(
            key=key, kind="habit", draft=learning, evidence=evidence, needs=SESSIONS_NEEDED
        )


_LENGTH = 3

_STEP = re.compile(
    r"\s*(?:\w+=\S*\s+)*((?:\./)?[a-z][\w./-]{0,30}(?: -m)?(?: [a-z][a-z:_-]{0,20}(?!\S)){0,3}"
    r"(?: [\w./-]{1,40}\.(?:py|sh|js|ts)(?!\S))?)(?![^\s|])"
)
# Looking around and shell plumbing are what every session does.
_MEANINGLESS = re.compile(
    r"(?:\S+ )??(?:git (?:status|diff|log|show|branch|rev-parse|blame|grep|remote|add|ls-files)|"
    r"gh (?:api|\w+ (?:view|list|diff|checks)))\b|"
    r"(?:awk|cat|cd|chmod|cp|curl|date|diff|do|done|du|echo|else|env|exit|export|fi|file|find|for|grep|head|"
    r"if|jq|kill|ls|lsof|mkdir|mv|open|printf|ps|pwd|rg|rm|sed|set|sleep|sort|source|stat|tail|test|"
    r"then|touch|tree|true|wc|which|while)(?!\S)|(?:git|python3?|node|bash|sh)$"
)


@lru_cache(maxsize=4096)
def _steps(command: str) -> tuple[str, ...]:
    found = map(_STEP.match, pipelines(command))
    return tuple(_trimmed(step[1]) for step in found if step and not _MEANINGLESS.match(step[1]))


def _trimmed(step: str) -> str:
    """Git's operands are branches and remotes, which differ each time."""
    return re.sub(r"\b(git \S+) .*", r"\1", step)


def detect_workflows(
    calls: Sequence[tuple[Call, str]], place: Place, seen_before: Callable[[str], bool]
) -> Iterator[Candidate]:
    """`calls` are in order, each with its error line."""
    run: list[str] = []
    keys: set[str] = set()
    for call, error in calls:
        if error or call.agent or not call.answered or not (command := call.command):
            continue
        for step in _steps(command[:600]):
            run = [*(run[run.index(step) + 1 :] if step in run else run)[1 - _LENGTH :], step]
            # Any agent knows how to commit and push.
            if len(run) < _LENGTH or all("git " in name for name in run):
                continue
            if (key := key_for("workflow", place.project, *run)) not in keys:
                keys.add(key)
                yield Candidate(
                    key=key,
                    kind="workflow",
                    draft=_draft(tuple(run), place.project) if seen_before(key) else None,
                    evidence=(place.evidence(call),),
                    needs=SESSIONS_NEEDED,
                )


@lru_cache(maxsize=1024)
def _draft(steps: tuple[str, ...], project: str) -> Learning | None:
    # The last step is often a commit or a deployment, which no learning should start by itself.
    *checks, last = steps
    text = f"Before `{last}`, run " + ", then ".join(f"`{step}`" for step in checks) + "."
    when = Trigger(command=steps[:1], keywords=topics.keywords_of(last.split()[-1]))
    return draft(text, when, id=slug(f"workflow {last}"), scope=project, domain="workflow")
