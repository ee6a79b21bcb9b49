"""A lesson: a dated fact. It needs no approval, and is only ever recalled as data."""

from plasticity.domain import sha256
from plasticity.domain.learning import Record
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.words import split, stem, terms

TEXT_LIMIT = 300


class Lesson(Record, frozen=True):
    text: str
    subject: str = ""
    """What it is about, without its value: `staging database port`."""
    scope: str = GLOBAL
    at: int = 0
    """When it was last seen to be true."""
    session: str = ""
    machine: str = ""
    superseded: bool = False

    @property
    def id(self) -> str:
        """The same for the same words in the same scope, on any machine."""
        words = (stem(word) for word in split(self.text) if word not in ("a", "an", "the"))
        return f"lesson-{self._hash(*words)}"

    @property
    def topic(self) -> str:
        words = sorted(set(terms(self.subject)))
        return self._hash(*words) if words else self.id

    @property
    def frame(self) -> str:
        """Its words without the number that ends them: `... port 5433` replaces `... port 5432`."""
        words = terms(self.text)
        while words and words[-1].lstrip("v").isdigit():
            words.pop()
        return self._hash(*words)

    def _hash(self, *words: str) -> str:
        return sha256(" ".join([self.scope, *words]))[:10]
