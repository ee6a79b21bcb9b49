"""A file as the page's editor shows it, and what the editor is told about an edit."""

import re
from collections.abc import Callable
from typing import NamedTuple

from plasticity.domain import describe
from plasticity.domain.errors import PlasticityError
from plasticity.domain.proposal import Proposal
from plasticity.review.checks import Checker
from plasticity.store.store import Store
from plasticity.text import front_matter


class Parts(NamedTuple):
    """Most edits are to the words, so on a phone the front matter is folded away."""

    head: str
    text: str


def parts(source: str) -> Parts:
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    end = found.body_start if (found := front_matter.find(source)) else 0
    return Parts(source[:end].rstrip("\n"), source[end:].rstrip("\n"))


def verdict(store: Store, build: Callable[[], Proposal]) -> dict[str, object]:
    """The problem with its line, or else what the edit would mean."""
    try:
        proposal = build()
    except PlasticityError as error:
        line = re.search(r"\b[Ll]ine (\d+)", str(error))
        return {"problem": str(error), "line": int(line[1]) if line else 0}
    notes = Checker(store).warnings(proposal)
    if proposal.locked:
        notes.insert(0, f"It will be locked out of group actions: {proposal.locked}.")
    meaning = "It can be saved."
    if learning := proposal.learning:
        scope = describe.scope(learning, store.sessions.project_names())
        meaning = f"{describe.trigger(learning)}. {scope}."
    return {"meaning": meaning, "notes": notes}
