"""Sorts imported items before the owner sees them: a verdict for each, then a few cards for all.

A card never mixes what is recommended with what is not. Within that, the smallest groups are
joined and the largest are split, by project, then domain, then the words that they share.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Literal, NamedTuple

from plasticity.domain import confidence
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Proposal, ProposalData
from plasticity.features.interchange.convert import ImportItem
from plasticity.learn.existing import ExistingRules
from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.words import split, stem, terms
from plasticity.store import DAY, Store
from plasticity.text import topics
from plasticity.text.likeness import Meaning, Neighbours

Verdict = Literal["KEEP", "KEEP-PROJECT", "ENCODED", "MERGE", "STALE", "WEAK"]
KEPT = ("KEEP", "KEEP-PROJECT")

_SAME = 0.6
_CONTAINED = 0.9
_IDLE_DAYS = 180
_ABANDONED_DAYS = 365
_FILE = re.compile(r"(?<![\w./@~*-])(?:[\w-][\w.-]*/)+[\w-][\w.-]*\.\w{1,5}\b(?![/*])")
_DIGEST_CARDS = 15
_SURE_CARDS = 12  # Imports get these, however much else is waiting.
_COMFORTABLE = 20
_LOCKED, _DOUBTFUL = "LOCKED", "DOUBTFUL"
_TITLES = {
    "KEEP": "Keep",
    "ENCODED": "Already covered",
    "MERGE": "Duplicates of kept items",
    "STALE": "Stale",
    "WEAK": "Weak or unreviewed",
    _DOUBTFUL: "Your call",
    _LOCKED: "Locked as possibly harmful",
}


class Assessment(NamedTuple):
    verdict: Verdict
    reason: str
    disputed: bool = False


def presort(
    store: Store, items: Sequence[ImportItem], waiting: Sequence[Learning], local: bool
) -> list[Assessment]:
    """`waiting` are earlier imports that were kept. `local` items were learned on this machine."""
    covered, kept = ExistingRules(store), Neighbours[Learning]()
    for learning in waiting:
        kept.add(Meaning(learning.text), learning)
    found: dict[int, Assessment] = {}
    # The best comes first, so that it is the one that its duplicates give way to.
    for number, item in sorted(enumerate(items), key=lambda pair: _rank(pair[1])):
        meaning = Meaning(item.learning.text)
        found[number] = (
            _encoded(item, covered)
            or _merge(item.learning, meaning, kept)
            or _stale(item, store.now(), local)
            or _weak(item, meaning)
            or _keep(item, meaning, kept)
        )
        if found[number].verdict in KEPT:
            kept.add(meaning, item.learning)
    return [found[number] for number in range(len(items))]


def _rank(item: ImportItem) -> tuple[bool, bool, float, str]:
    return item.unreviewed, item.learning.scope != GLOBAL, -item.confidence, item.learning.id


def _encoded(item: ImportItem, covered: ExistingRules) -> Assessment | None:
    source = covered.find(item.learning)
    if isinstance(source, Path):
        # Words in a file cannot stop a call, and a file does not cover its own bullets.
        if item.learning.action != "remind" or source.resolve() == item.file.resolve():
            return None
        return Assessment("ENCODED", f"{source.parent.name}/{source.name} already says this.")
    if source is None or item.learning.action not in ("remind", source.action):
        return None
    return Assessment("ENCODED", f"The learning {source.id} already says this.")


def _merge(learning: Learning, meaning: Meaning, kept: Neighbours[Learning]) -> Assessment | None:
    for other, kept_one in kept.near(meaning):
        reaches = kept_one.scope in (GLOBAL, learning.scope) and kept_one.action == learning.action
        same_calls = not learning.when.can_stop or learning.when == kept_one.when
        # Two rules under one long trigger share most of their words, but each has its own too.
        contained = max(meaning.within(other), other.within(meaning)) >= _CONTAINED
        same = contained and meaning.overlap(other) >= _SAME and not meaning.opposes(other)
        if reaches and same_calls and same:
            return Assessment("MERGE", f"It says the same as {kept_one.id}, which is kept.")
    return None


def _stale(item: ImportItem, now: int, local: bool) -> Assessment | None:
    folder = item.project.folder
    if local and folder and not os.path.isdir(folder):
        return Assessment("STALE", f"The folder of the project {item.project.name} is gone.")
    named = _FILE.findall(item.learning.text) if folder and os.path.isdir(folder) else []
    # Only where the top folder exists is a path sure to be meant from the project's root.
    named = [name for name in named if os.path.isdir(Path(folder, name.partition("/")[0]))]
    if named and not any(os.path.exists(Path(folder, name)) for name in named):
        return Assessment("STALE", f"It is about {named[0]}, which is not in the project.")
    idle = (now - item.last_seen) // DAY if item.last_seen else 0
    worn = confidence.aged(item.confidence, idle) < confidence.MODERATE
    if item.learning.level != "permanent" and idle > (_IDLE_DAYS if worn else _ABANDONED_DAYS):
        return Assessment("STALE", f"It was last seen {idle:,} days ago.")
    return None


def _weak(item: ImportItem, meaning: Meaning) -> Assessment | None:
    if item.confidence < confidence.MODERATE:
        return Assessment("WEAK", "There is little evidence for it.")
    if item.unreviewed:
        return Assessment("WEAK", "It is a draft that nobody has reviewed.")
    if len(meaning.terms) < 2 and item.learning.text.isascii():
        return Assessment("WEAK", "It says too little to act on.")
    return None


def _keep(item: ImportItem, meaning: Meaning, kept: Neighbours[Learning]) -> Assessment:
    scope = item.learning.scope
    verdict: Verdict = "KEEP" if scope == GLOBAL else "KEEP-PROJECT"
    for other, kept_one in kept.near(meaning):
        if kept_one.scope in (GLOBAL, scope) and meaning.contradicts(other):
            return Assessment(verdict, f"It may contradict {kept_one.id}; keep one.", disputed=True)
    where = "that you have" if scope == GLOBAL else f"in the project {item.project.name}"
    return Assessment(verdict, f"Nothing {where} says this yet.")


class ImportData(ProposalData, frozen=True):
    verdict: str
    project: str
    """The name of the project that it is for. Empty if it is global."""


@dataclass(frozen=True)
class _Theme:
    verdict: str
    items: list[Proposal]
    word: str = ""
    """What all of its items are about, if they were split off for that."""

    def __len__(self) -> int:
        return len(self.items)


def themes(proposals: Sequence[Proposal], other_cards: int) -> dict[str, str]:
    """A title for each proposal, by its key."""
    limit = max(_DIGEST_CARDS - other_cards, _SURE_CARDS)
    groups: defaultdict[tuple[str, ...], list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        verdict = _verdict(proposal)
        traits = (_place(proposal), _domain(proposal)) if verdict == "KEEP" else ()
        groups[verdict, *traits].append(proposal)
    cards = [_Theme(key[0], items) for key, items in groups.items()]
    while len(cards) > limit or _is_lopsided(cards, limit):
        cards = _join_smallest(cards)
    while len(cards) < limit and (parted := _split_largest(cards)):
        cards = parted
    titles: dict[str, str] = {}
    for card in cards:
        title = _title(card)
        if title in titles.values():
            title = f"{title}, part {len(set(titles.values())) + 1}"
        titles |= dict.fromkeys((proposal.key for proposal in card.items), title)
    return titles


def _verdict(proposal: Proposal) -> str:
    verdict = ImportData.of(proposal).verdict
    if verdict in KEPT:
        verdict = "KEEP" if proposal.advice == "approve" else _DOUBTFUL
    return _LOCKED if proposal.locked else verdict


def _place(proposal: Proposal) -> str:
    return ImportData.of(proposal).project


def _domain(proposal: Proposal) -> str:
    return proposal.learning.domain if proposal.learning else ""


def _smallest_pair(cards: list[_Theme]) -> tuple[_Theme, _Theme] | None:
    """The two KEEP cards to join: best in one project, and worst one global and one not."""
    kept = [card for card in sorted(cards, key=len) if card.verdict == "KEEP"][:30]
    pairs = [(one, two) for n, one in enumerate(kept) for two in kept[n + 1 :]]

    def cost(pair: tuple[_Theme, _Theme]) -> int:
        places = {_place(card.items[0]) for card in pair}
        penalty = 2 if len(places) == 1 else 8 if "" in places else 3
        return (len(pair[0]) + len(pair[1])) * penalty

    return min(pairs, key=cost, default=None)


def _is_lopsided(cards: list[_Theme], limit: int) -> bool:
    """Whether two small cards should be joined, to free a card for splitting a large one."""
    pair = _smallest_pair(cards)
    needed = sum(-(-len(card) // _COMFORTABLE) for card in cards)
    if pair is None or needed <= limit:
        return False
    joined = len(pair[0]) + len(pair[1])
    return joined <= min(_COMFORTABLE, max(len(card) for card in cards) // 2)


def _join_smallest(cards: list[_Theme]) -> list[_Theme]:
    pair = _smallest_pair(cards)
    assert pair, "The other verdicts have one card each, and are fewer than the limit."
    rest = [card for card in cards if card is not pair[0] and card is not pair[1]]
    return [*rest, _Theme("KEEP", pair[0].items + pair[1].items)]


def _split_largest(cards: list[_Theme]) -> list[_Theme] | None:
    for card in sorted(cards, key=len)[::-1]:
        if len(card) <= _COMFORTABLE:
            break
        if halves := _split_by(card, _place) or _split_by(card, _domain) or _split_by_word(card):
            return [*(other for other in cards if other is not card), *halves]
    return None


def _split_by(card: _Theme, trait: Callable[[Proposal], str]) -> list[_Theme]:
    commonest, number = Counter(map(trait, card.items)).most_common(1)[0]
    if not len(card) / 5 <= number <= len(card) * 4 / 5:
        return []
    return _parted(card, lambda proposal: trait(proposal) == commonest, card.word)


def _split_by_word(card: _Theme) -> list[_Theme]:
    subjects = {proposal.key: _subject(proposal) for proposal in card.items}
    counts = Counter(term for subject in subjects.values() for term in subject)
    half = len(card) / 2
    term = min(counts, key=lambda item: (abs(counts[item] - half), item), default="")
    if not 3 <= counts[term] <= len(card) - 3:
        return []
    word = next(subject[term] for subject in subjects.values() if term in subject)
    word = f"{card.word} and {word}" if card.word else word
    return _parted(card, lambda item: term in subjects[item.key], word)


def _parted(card: _Theme, belongs: Callable[[Proposal], bool], word: str) -> list[_Theme]:
    inside, outside = list(filter(belongs, card.items)), list(filterfalse(belongs, card.items))
    return [_Theme(card.verdict, inside, word), _Theme(card.verdict, outside, card.word)]


def _subject(proposal: Proposal) -> dict[str, str]:
    """The words of its id and keywords, by their stems."""
    keywords = proposal.learning.when.keywords if proposal.learning else ()
    words = split(" ".join((proposal.id, *keywords)))
    plain = topics.BROAD | set(terms(f"{_place(proposal)} {_domain(proposal)} pattern"))
    return {stem(w): w for w in words if len(w) > 2 and not set(terms(w)) <= plain}


def _title(card: _Theme) -> str:
    places = [name for name, _ in Counter(map(_place, card.items)).most_common()]
    domains = [name for name, _ in Counter(map(_domain, card.items)).most_common() if name]
    where = f" in {_some([name or 'every project' for name in places])}"
    if places == [""]:
        where = " everywhere" if card.verdict == "KEEP" else ""
    about = f", about {card.word}" if card.word else _commonest(card)
    return f"{_TITLES[card.verdict]}{where}: {_some(domains) or 'general'}{about}"


def _commonest(card: _Theme) -> str:
    subjects = [_subject(proposal) for proposal in card.items]
    words = {term: word for subject in subjects for term, word in subject.items()}
    counts = Counter(term for subject in subjects for term in subject).most_common(3)
    common = [words[term] for term, number in counts if number >= 3]
    return f" ({', '.join(common)})" if common else ""


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
