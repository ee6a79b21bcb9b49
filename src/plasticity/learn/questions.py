"""The requests that ask a model what a session teaches, and the shape of its answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec

from plasticity.domain.candidate import Kind
from plasticity.learn.passages import Passage
from plasticity.llm.model import Request, instructions

PURPOSE = "extract"
Scope = Literal["project", "global"]
Domain = Literal[
    "code-quality",
    "communication",
    "deployment",
    "documentation",
    "git",
    "security",
    "testing",
    "tooling",
    "workflow",
]


class Citation(msgspec.Struct):
    id: str
    quote: str


# Evidence comes first, so that the model writes each item from its quote.
class FoundCandidate(msgspec.Struct):
    evidence: list[Citation]
    kind: Kind
    directive: str
    trigger: Literal["always", "keywords", "command", "path", "error"]
    values: list[str]
    scope: Scope
    domain: Domain
    os: Literal["any", "macos", "linux", "windows"]


class FoundLesson(msgspec.Struct):
    evidence: list[Citation]
    subject: str
    fact: str
    scope: Scope


class Findings(msgspec.Struct):
    candidates: list[FoundCandidate]
    lessons: list[FoundLesson]


@dataclass(frozen=True)
class Question:
    request: Request[Findings]
    passages: Sequence[Passage]
    """The first is number 1 in the request."""


def questions(passages: Sequence[Passage], limit: int) -> Iterator[Question]:
    """As few requests as hold `passages`, each with up to `limit` characters of them."""
    part: list[Passage] = []
    size = 0
    for passage in passages:
        length = len(passage.render(len(part) + 1)) + 1
        if part and size + length > limit:
            yield from _question(part)
            part, size = [], 0
        part.append(passage)
        size += length
    yield from _question(part)


def _question(part: Sequence[Passage]) -> Iterator[Question]:
    if any(each.telling for each in part):
        material = "\n".join(each.render(number) for number, each in enumerate(part, 1))
        yield Question(Request(PURPOSE, instructions("extract"), material, Findings), part)
