"""Recognises the common ways of working that an owner keeps asking for, in whatever words."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import re2
from msgspec.structs import replace

from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.events import Call, Event, Turn
from plasticity.domain.learning import Learning, Prevents, Trigger
from plasticity.learn import sentences, voice
from plasticity.learn.drafts import Place, key_for, what_agent_did, with_check
from plasticity.runtime import regex
from plasticity.safety.redact import redact
from plasticity.text import negation

TURN_LIMIT = 1500  # A longer turn is a specification or a paste.
_MARKS = str.maketrans("", "", '@`"*_')
_RECURS = 2  # Sessions, to be listed. `Practice.is_due` says when it is a card.
LONG_HISTORY = 100  # Sessions. In so many, anything is asked for twice by chance.
_ASKS_WHY_NOT = re.compile(r"why not |\w+n't (?:we|you|there) ")
_EARLIER_CLAUSES = re.compile(r"^(?!(?:don't|do not|never),).*, ")
_TURNS = re.compile(r"\b(?:no|not|without|fewer|many)\b")
# What follows is then complained of, or is the product's to do.
_NO_REQUEST = re.compile(r"\bwhy (?:did|do|are|would|have) you\b|^the (?:\w+ ){1,2}should $")
_FAULT = "! "  # Opens a pattern that names the fault, and so counts after a "no" too.
_CLAUSE_END = re.compile(r"; | - |, but ")
_TWO_VERBS = re.compile(r"\b(\w+)(?: and |/| or )(\w+)(?= (?:the|all|an?|our|your|tests)\b)")
_RAN = "then ran: "
_WAIVES = re.compile(r"\b(?:needn't|skip|ignore|let's not|don't (?:worry|bother|care|need))\b")
# A project's own lint or test task, run whole.
_CHECK = re.compile(
    r"(?:^|&& |; )((?:(?:npm|pnpm|yarn|bun|mise|deno)(?: run| task)?|make|just|task|cargo) "
    r"(?:lint|test|type-?check|check|clippy|validate|verify)|(?:npx |bunx )?tsc --noEmit|"
    r"(?:uv run |poetry run )?(?:pytest|ruff check|mypy))(?= *(?:$|2>|[|;&]))"
)


class Practice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `practices.toml`, which says what the fields mean."""

    text: str
    domain: str
    asks: list[str]
    examples: list[str]
    unless: str = ""
    against: bool = False
    opposes: str = ""
    sessions: int = 3
    personal: bool = False
    with_commands: str = ""
    when: Trigger = Trigger(always=True)
    check: dict[str, Any] = {}

    def is_due(self, sessions: int, turns: int, history: int) -> bool:
        """Asking again and again makes up for one session, and so does a short `history`."""
        if history < LONG_HISTORY and sessions >= max(self.sessions - 1, _RECURS):
            return True
        return sessions + (turns > self.sessions) >= self.sessions


class _Way(NamedTuple):
    """One of a practice's `asks`."""

    name: str
    written: str
    parts: set[int]


class _Catalogue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    wonders: str
    padding: str
    words: dict[str, str]
    practices: dict[str, Practice]


@cache
def _read() -> _Catalogue:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return msgspec.convert(entries, _Catalogue)


def catalogue() -> dict[str, Practice]:
    return _read().practices


def asked_in(text: str) -> dict[str, str]:
    """The practices that `text` asks for, each with its sentence."""
    found: dict[str, str] = {}
    for sentence in sentences.split(text):
        found = dict.fromkeys(_asked_by(sentence[:300]), sentence) | found
    return found


@lru_cache(maxsize=256)  # Several detectors, and each step of a digest, ask about one sentence.
def _asked_by(sentence: str) -> list[str]:
    """A clause is also read alone, so that one that says no does not hide the others."""
    clauses = dict.fromkeys([sentence, *_CLAUSE_END.split(sentence)])
    spoken = (sentences.as_directive(" ".join(clause.split())) for clause in clauses)
    plain = [clause.lower().translate(_MARKS) for clause in spoken]
    readings = dict.fromkeys(reading for clause in plain for reading in _readings(clause))
    return [name for reading in readings for name in _matches(reading)]


def _readings(plain: str) -> Iterator[str]:
    """As it was said, without its padding, and with each of two verbs that share an object."""
    yield plain
    yield (bare := _padding().sub("", plain))
    if (pair := _TWO_VERBS.search(bare)) and not regex.search(_pattern("<NO>"), pair[0]):
        yield from (bare[: pair.start()] + verb + bare[pair.end() :] for verb in pair.groups())


@cache
def _padding() -> re.Pattern[str]:
    # "No just use a worktree" would become a ban.
    return re.compile(rf"(?<![\w-])(?<!\bno )(?:{_read().padding}),? ")


def _matches(plain: str) -> list[str]:
    finder, ways = _ways()
    matched = set(finder.Match(plain.encode(errors="replace")) or ())
    if not matched or regex.search(_pattern(_read().wonders), plain):
        return []
    opened = (way for first in sorted(matched) for way in ways.get(first, ()))
    return [way.name for way in opened if way.parts <= matched and _is_meant(way, plain)]


def _is_meant(way: _Way, plain: str) -> bool:
    """Whether a sentence that holds the words asks for the practice, and not for its opposite."""
    entry, first = catalogue()[way.name], way.written.removeprefix(_FAULT).split(" && ")[0]
    if entry.unless and regex.search(_pattern(entry.unless), plain):
        return False
    if "<DROP>" in first and regex.search(_pattern("<NO> (?:ever )?<DROP>"), plain):
        return False
    if not entry.against and _WAIVES.search(plain):
        return False
    start, end = regex.spans(pattern := _pattern(first), plain)[0]
    if any(word not in _words_of(pattern) for word in _TURNS.findall(plain[start:end])):
        return False  # It fell into one of the pattern's gaps, as in "needs no tests".
    before = _ASKS_WHY_NOT.sub("", _EARLIER_CLAUSES.sub("", plain[:start]))
    is_request = negation.strip(before) == before and not _NO_REQUEST.search(before)
    return is_request or way.written.startswith(_FAULT)


def _words_of(pattern: str) -> list[str]:
    return re.findall(r"[a-z]+", pattern.replace(r"\b", " "))


@cache
def _ways() -> tuple[Any, dict[int, list[_Way]]]:
    """All patterns, of which RE2 tries those whose words it finds, and the ways that each opens."""
    finder, ways = re2.Filter(), defaultdict(list)
    for name, entry in catalogue().items():
        for written in entry.asks:
            parts = [finder.Add(_pattern(p)) for p in written.removeprefix(_FAULT).split(" && ")]
            ways[parts[0]].append(_Way(name, written, set(parts)))
    finder.Compile()
    return finder, ways


@cache
def _pattern(written: str) -> str:
    spelled = re.sub(r"<([A-Z]+)>", lambda found: f"(?:{_read().words[found[1]]})", written)
    spaced = spelled.replace(" ~ ", r",?(?: \S+){0,3} ")
    return rf"(?:^|\b)(?:{spaced})(?:\b|$|\s)"


def detect(events: Sequence[Event], turn: Turn, place: Place) -> Iterator[Candidate]:
    """`events` are those that follow `turn`."""
    if len(sentences.without_pastes(turn.text)) > TURN_LIMIT:
        return
    said = voice.own_words(turn.text)
    # Redacted whole, as a secret is often told only by what stands around it.
    for name, sentence in asked_in(redact(said)).items() if asked_in(said) else ():
        entry = catalogue()[name]
        learning = Learning(
            id=name,
            text=entry.text,
            when=entry.when,
            domain=entry.domain,
            prevents=Prevents(correction=entry.text),
        )
        checks = _checks_run(events) if entry.with_commands else []
        context = _RAN + ", ".join(checks) if checks else what_agent_did(turn.about)
        yield Candidate(
            key=key_for("habit", name),
            kind="habit",
            draft=learning,
            evidence=(place.evidence(turn, sentence, context),),
            needs=_RECURS,
        )


def _checks_run(events: Sequence[Event]) -> list[str]:
    found: list[str] = []
    for event in events:
        if isinstance(event, Turn):
            break
        if isinstance(event, Call):
            found += _CHECK.findall(event.command[:500])
    return list(dict.fromkeys(found))[:4]


def of(candidate: Candidate) -> Practice | None:
    name = candidate.draft.id if candidate.draft else ""
    found = catalogue().get(name)
    return found if found and candidate.key == key_for("habit", name) else None


def banned_by(text: str) -> set[str]:
    """The practices whose opposite `text` asks for."""
    return asked_in(negation.strip(text)).keys() - asked_in(text).keys()


def in_project(practice: Practice, learning: Learning, evidence: Sequence[Evidence]) -> Learning:
    """As the catalogue has it now, naming the commands that the agent mostly ran when asked."""
    learning = with_check(replace(learning, text=practice.text, when=practice.when), practice.check)
    own = [seen.context for seen in evidence if seen.project == learning.scope]
    runs = [context.removeprefix(_RAN).split(", ") for context in own if context.startswith(_RAN)]
    counts = Counter(command for run in runs for command in run)
    usual = sorted(command for command, n in counts.items() if n > 1 and 3 * n >= len(runs))
    if not practice.with_commands or not usual:
        return learning
    commands = " and ".join(f"`{command}`" for command in usual[:3])
    return replace(learning, text=practice.with_commands.format(commands=commands))
