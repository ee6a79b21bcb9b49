"""Finds texts that say the same thing, without comparing all pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from plasticity.runtime.words import STOP, split, terms
from plasticity.text import negation
from plasticity.text.topics import BROAD

Item = TypeVar("Item")

_PREFERENCE = re.compile(r"\b((?:prefer|favou?r|choose)\b[^.;:,\n]{1,80}?) over ", re.I)
_CLAUSE_END = re.compile(r"[;:,]|\.(?:\s|$)")
_PROBES = 4
_POSTING_LIMIT = 40

# The first word of each line stands for the others.
_SYNONYMS = """
edit modify modification alter
verify validate validation verification confirm
run execute execution invoke
explore exploration investigate investigation
remove delete
dependency dep package
directory folder dir
config configuration configure
doc documentation
database db
repo repository
deploy deployment
implement implementation
migration migrate
auth authentication
mock stub
fail failure
lint linter
indent indentation
secret credential
parallel concurrent concurrently simultaneously
"""
_CONCEPT = {
    term: words[0] for words in map(terms, _SYNONYMS.strip().splitlines()) for term in words
}
# To ask for one of a line is to rule out the others.
_ALTERNATIVES = """
npm pnpm yarn bun
pip uv poetry pipenv conda
tabs spaces
jest vitest mocha
pytest unittest
camelcase pascalcase snake kebab
single double
rebase merge squash
enable disable
"""
_ALTERNATIVE_TERMS = [frozenset(terms(line)) for line in _ALTERNATIVES.strip().splitlines()]
_ALTERNATIVE = frozenset().union(*_ALTERNATIVE_TERMS)
_CONDITION = re.compile(r"\s*(?:when|whenever|if|after|before|while)\b", re.I)
_AMOUNT = re.compile(r"\b(\d+)[ -](space|char|column|line|second|minute|hour|day|retr|worker)")
_SAME_SUBJECT = 0.6
_SHORT = 12  # Terms in a text that states one plain rule.


def concepts(text: str) -> list[str]:
    """The terms of `text`, with common synonyms folded into one."""
    found = terms(text)
    return list(map(_CONCEPT.get, found, found))


@lru_cache(maxsize=20_000)  # A digest compares each candidate at several steps.
def _terms_of(text: str) -> frozenset[str]:
    return frozenset(concepts(negation.strip(text)))


class _Clause(NamedTuple):
    asked: list[str]
    ruled_out: list[str]
    is_condition: bool


class Meaning:
    """The terms of a text, and those among them that it rules out."""

    def __init__(self, text: str) -> None:
        self._written, self.terms = text, _terms_of(text)

    @cached_property
    def _text(self) -> str:
        return _PREFERENCE.sub(r"\1 rather than ", self._written)

    @cached_property
    def refused(self) -> frozenset[str]:
        return frozenset().union(*(clause.ruled_out for clause in self._clauses))

    @cached_property
    def _objects(self) -> set[str]:
        """What each negation is aimed at. "Never use A for X" leaves "use B for X" standing."""
        said = (clause.ruled_out for clause in self._clauses if clause.ruled_out)
        return {next((term for term in words if term not in BROAD), words[0]) for words in said}

    @cached_property
    def _clauses(self) -> list[_Clause]:
        found = []
        for clause in _CLAUSE_END.split(self._text):
            asked, ruled_out = map(concepts, negation.split(clause))
            found.append(_Clause(asked, ruled_out, bool(_CONDITION.match(clause))))
        return found

    def overlap(self, other: "Meaning") -> float:
        """Jaccard similarity of the terms."""
        shared = len(self.terms & other.terms)
        return shared / (len(self.terms) + len(other.terms) - shared or 1)

    def within(self, other: "Meaning") -> float:
        """The share of these terms that `other` has."""
        return len(self.terms & other.terms) / max(len(self.terms), 1)

    def opposes(self, other: "Meaning") -> bool:
        """Whether one asks for most of what they share and the other rules it out."""
        shared = self.terms & other.terms
        mine, theirs = self.refused - other.refused, other.refused - self.refused
        return (
            2 * len((mine | theirs) & shared) > len(shared)
            or bool(mine & shared and theirs & shared)
            or self._picks_another(other)
            or self._counts_otherwise(other)
        )

    def contradicts(self, other: "Meaning") -> bool:
        """Whether nobody could follow both."""
        return self._clashes(other) and not (
            self._names_a_kind_of(other) or other._names_a_kind_of(self)
        )

    def _clashes(self, other: "Meaning") -> bool:
        overlap = self.overlap(other)
        alike = overlap >= _SAME_SUBJECT and self.opposes(other)
        if alike and (self._objects & other.terms or other._objects & self.terms):
            return True
        # Long texts hold any few words by chance, so they must also be about one thing.
        if overlap < 0.3 and max(len(self.terms), len(other.terms)) > _SHORT:
            return False
        forbidden = self._forbids(other) or other._forbids(self)
        if forbidden and not self._meets_by_chance(other):
            return True
        return self._picks_another(other) or self._counts_otherwise(other)

    def _meets_by_chance(self, other: "Meaning") -> bool:
        """One word in common says little, unless a short rule or a whole clause is about it."""
        shared = self.terms & other.terms
        if len(shared) > 1 or min(len(self.terms), len(other.terms)) <= 4:
            return False
        clauses = (*self._clauses, *other._clauses)
        return not any(shared == set(clause.asked) - BROAD for clause in clauses)

    def _names_a_kind_of(self, other: "Meaning") -> bool:
        """Whether what `other` rules out only qualifies a noun here: keys, and key rotation."""
        if not (shared := other.refused & self.terms - self.refused - _ALTERNATIVE):
            return False
        plurals = {word[:-1] for word in split(other._text) if word.endswith("s")}
        return any(
            word in plurals and noun not in STOP and shared.intersection(concepts(word))
            for clause in _CLAUSE_END.split(self._text)
            for word, noun in pairwise(split(clause)[1:])  # The first word is the verb.
        )

    def _counts_otherwise(self, other: "Meaning") -> bool:
        """Whether they differ only in one amount, as 2 spaces and 4 spaces do."""
        differing = self.terms ^ other.terms
        if len(differing) != 2 or not all(map(str.isdigit, differing)):
            return False
        # A number that no unit follows is a name, as in "step 2" or "port 8080".
        units = (set(_AMOUNT.findall(side._text.lower())) for side in (self, other))
        mine, theirs = (
            {unit for number, unit in amounts if number in differing} for amounts in units
        )
        return bool(mine & theirs)

    def _forbids(self, other: "Meaning") -> bool:
        """Whether a clause here rules out the very thing that a clause there asks for."""
        for _, ruled_out, is_condition in self._clauses:
            core = set(ruled_out) - BROAD
            if is_condition or not core or 2 * len(core & other.refused) > len(core):
                continue
            for asked, _, only_if in other._clauses:
                places = [asked.index(term) for term in core if term in asked]
                if only_if or len(places) < 0.75 * len(core) or 4 * len(places) < len(asked):
                    continue
                side_by_side = max(places) - min(places) <= len(core)  # So they are one thing.
                if side_by_side and not (self._objects & core).isdisjoint(asked):
                    return True
        return False

    def _picks_another(self, other: "Meaning") -> bool:
        """Whether they ask for different tools or styles for one purpose."""
        for options in _ALTERNATIVE_TERMS:
            if options.isdisjoint(self.terms) or options.isdisjoint(other.terms):
                continue
            mine, theirs = ((side.terms - side.refused) & options for side in (self, other))
            here, there = (side.terms - options - BROAD for side in (self, other))
            if mine and theirs and not mine & theirs:
                return len(here & there) >= _SAME_SUBJECT * len(here | there)
        return False


class Neighbours(Generic[Item]):
    """An inverted index that is probed with a text's rarest terms."""

    def __init__(self) -> None:
        self._entries: list[tuple[Meaning, Item]] = []
        self._postings: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, meaning: Meaning, item: Item) -> None:
        number, postings = len(self._entries), self._postings
        for term in meaning.terms:
            postings[term].append(number)
        self._entries.append((meaning, item))

    def near(self, meaning: Meaning) -> Iterator[tuple[Meaning, Item]]:
        lists = [self._postings[term] for term in sorted(meaning.terms) if term in self._postings]
        rarest = sorted(lists, key=len)[:_PROBES]
        for number in sorted({n for postings in rarest for n in postings[-_POSTING_LIMIT:]}):
            yield self._entries[number]
