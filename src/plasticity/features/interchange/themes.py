"""Groups any number of imported proposals into a few cards, each of which is one decision.

A card never mixes what is recommended with what is not. Within that, the smallest groups are
joined and the largest are split, by project, then domain, then the words that they share.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plasticity.domain.proposal import Proposal, ProposalData
from plasticity.features.interchange.presort import KEPT
from plasticity.runtime.words import split, stem, terms
from plasticity.text import topics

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
        kept = _verdict(proposal) == "KEEP"
        groups[_verdict(proposal), *((_place(proposal), _domain(proposal)) if kept else ())].append(
            proposal
        )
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
    return [
        _Theme(card.verdict, [proposal for proposal in card.items if belongs(proposal)], word),
        _Theme(card.verdict, [p for p in card.items if not belongs(p)], card.word),
    ]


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
