"""Has the model say, item by item, which candidates are the same and what theme each has.

It can only point at candidates and give titles. No directive is written or changed here.
"""

from collections.abc import Mapping, Sequence

import msgspec

from plasticity.domain.candidate import Candidate
from plasticity.llm.model import Model, Request, instructions
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.redact import excerpt
from plasticity.store import Store
from plasticity.store.candidates import Grouping
from plasticity.text.likeness import Meaning

_NEW_PER_CALL = 40
_KNOWN_PER_CALL = 60
_CALLS_PER_RUN = 5
_THEME_LIMIT = 60


class Placed(msgspec.Struct):
    number: int
    same_as: int
    theme: str


class Placements(msgspec.Struct):
    items: list[Placed]


def group_new(store: Store, model: Model, candidates: Sequence[Candidate]) -> None:
    """Ask about those that the model has not seen, best first. Raises `ModelError`."""
    table = store.groupings
    for _ in range(_CALLS_PER_RUN if len(candidates) > 1 else 0):
        groupings = table.all()
        new = [each for each in candidates if each.key not in groupings][:_NEW_PER_CALL]
        if not new:
            return
        known = _closest([candidate for candidate in candidates if candidate.key in groupings], new)
        request = Request(
            "learn", instructions("group"), _material(known, new, groupings), Placements
        )
        table.put(_checked(model.ask(request).value, [*known, *new], len(known)))


def _text(candidate: Candidate) -> str:
    return candidate.draft.text if candidate.draft else ""


def _closest(known: Sequence[Candidate], new: Sequence[Candidate]) -> list[Candidate]:
    words = Meaning(" ".join(map(_text, new)))
    ranked = sorted(known, key=lambda candidate: -Meaning(_text(candidate)).within(words))
    return ranked[:_KNOWN_PER_CALL]


def _material(
    known: Sequence[Candidate], new: Sequence[Candidate], groupings: Mapping[str, Grouping]
) -> str:
    lines = []
    for number, candidate in enumerate([*known, *new], 1):
        scope = candidate.draft.scope if candidate.draft else GLOBAL
        theme = f" (theme: {groupings[candidate.key].theme})" if candidate.key in groupings else ""
        lines.append(f"{number}. [{scope}] {_text(candidate)}{theme}")
    return "\n".join(["KNOWN", *lines[: len(known)], "", "NEW", *lines[len(known) :]])


def _checked(answer: Placements, listed: Sequence[Candidate], known: int) -> dict[str, Grouping]:
    """One that the model leaves out stays as it is, and is not asked about again."""
    groupings = {candidate.key: Grouping("", "") for candidate in listed[known:]}
    for item in answer.items:
        if not known < item.number <= len(listed):
            continue
        candidate, same_as = listed[item.number - 1], ""
        if 0 < item.same_as < item.number:
            other = listed[item.same_as - 1]
            if not Meaning(_text(candidate)).opposes(Meaning(_text(other))):
                same_as = other.key
        theme = untrusted.depersonalize(excerpt(item.theme, _THEME_LIMIT))
        groupings[candidate.key] = Grouping(same_as, "" if untrusted.refusal(theme) else theme)
    return groupings
