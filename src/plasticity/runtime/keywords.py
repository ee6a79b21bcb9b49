"""Scores a prompt against each learning's keywords and text.

A score is the evidence of the shared terms, each weighed by where it stands in the learning and
by how rare it is, and then judged against how much else the prompt is about. All that can be is
worked out when the index is built. A score of 1 fires.
"""

from plasticity.runtime.words import STOP, split, stem, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from plasticity.runtime.snapshot import Snapshot

    Hit = tuple[float, int]  # A score, and the document's number.

THRESHOLD = 1.0
NEAR_BEST = 0.7  # A hit that scores less than this share of the best one is dropped.
_EDGE = 2000  # Of a long prompt, the request is at the start or the end.
_TERM_LIMIT = 128
_POSTING_LIMIT = 48
_IN_TEXT = 0.4  # Of the weight that the same word has as a keyword.
_IN_SUBJECT = 0.6
_LOOSE = 0.8  # Of the weight of an exact match.
_LOOSE_LETTERS = 6
_LOOSE_TERM_LIMIT = 24  # A longer prompt is mostly pasted, and has no typos.
_BAR = 0.7  # The weight that fires in a prompt of four terms.
_FOCUS = 0.25
_FIRST, _UNSAID = 1.2, 0.9  # For the first keyword, and for one that the text does not hold.
_DATA = 0.55
_TROUBLE = ("error", "fail", "fatal", "exception", "denied", "refused", "panic", "kill", "warn")
_ASKING = 0.7
# A request for an explanation sets no work going, so a directive seldom bears on it.
_ASKS = (
    *("what is ", "what s ", "whats ", "what are ", "what does ", "what do ", "what did "),
    *("explain ", "how does ", "difference between "),
)


class Query:
    """A prompt's terms, made once for all the indexes that it is tried on."""

    def __init__(self, prompt: str) -> None:
        words = split(prompt if len(prompt) <= 2 * _EDGE else f"{prompt[:_EDGE]} {prompt[-_EDGE:]}")
        found = [stem(word) for word in dict.fromkeys(words) if word not in STOP]
        if len(found) > _TERM_LIMIT:
            found = found[: _TERM_LIMIT // 2] + found[-_TERM_LIMIT // 2 :]
        self.terms = set(found)
        # Two or three pairs of letters make one word.
        size = sum([0.4 if term > "\u0e00" else 1 for term in self.terms])
        self.weight: float = max((4 / max(size, 1)) ** _FOCUS, 0.5)
        if _is_data(prompt[:_EDGE]):
            self.weight *= _DATA
        opening = f" {' '.join(words[:24])} "
        self.asks = any(f" {ask}" in opening for ask in _ASKS)


def _is_data(prompt: str) -> bool:
    """A pasted table or log with nothing wrong in it names many things, and is about none."""
    if prompt.count("\n") < 5 or len(split(prompt)) < 1.4 * len(prompt.split()):
        return False
    lowered = prompt.lower()
    return prompt.isascii() and not any(word in lowered for word in _TROUBLE)


def loose(term: str) -> "tuple[str, ...]":
    """Keys that survive another ending, in any language, and two swapped letters."""
    if not _LOOSE_LETTERS < len(term) <= _LOOSE_LETTERS + 5:
        return ()
    return f"{term[:_LOOSE_LETTERS]}*", f"{term[0]}~{''.join(sorted(term))}"


def index(
    space: str, documents: "Mapping[int, tuple[Sequence[str], str]]", chosen: bool = True
) -> "dict[str, object]":
    """Snapshot entries for numbered (keywords, text) documents, which come best first.

    `chosen` says that the keywords were picked as a trigger, so that one of them can be enough.
    """
    postings: dict[str, dict[int, float]] = {}
    for number, (keywords, text) in documents.items():
        for term, weight in _weights(keywords, text, chosen, len(documents)).items():
            postings.setdefault(term, {})[number] = weight
    entries: dict[str, object] = {f"{space}:": (len(documents), chosen)}
    for term, found in postings.items():
        # A term that many documents share tells them apart less well.
        shared = (1 + len(found) / (10 + len(documents) / 10)) ** -0.5
        best = sorted(found, key=found.__getitem__, reverse=True)[:_POSTING_LIMIT]
        entries[f"{space}:{term}"] = {number: found[number] * shared / _BAR for number in best}
    return entries


def _weights(keywords: "Sequence[str]", text: str, chosen: bool, among: int) -> "dict[str, float]":
    from plasticity.runtime.filler import fillers
    from plasticity.runtime.rarity import rarity, worth

    if (ignored := fillers(text)) is not STOP:
        keywords = [word for word in keywords if word.casefold() not in ignored] or keywords
        text = " ".join([part for part in text.split() if not ignored.issuperset(split(part))])

    # Among few learnings a chance match is unlikely, so an everyday keyword is enough.
    boost = 1 + 1 / (1 + (among / 15) ** 2)
    if not chosen:
        weights = {term: _IN_TEXT * boost * worth(term) for term in terms(text)}
        return weights | {t: _IN_SUBJECT * boost * worth(t) for t in terms(" ".join(keywords))}
    weights = {term: _IN_TEXT * worth(term) for term in terms(text)}
    said = set(weights)
    for place, keyword in enumerate(keywords):
        parts = terms(keyword)
        total = sum(map(rarity, parts))
        central = _FIRST if place == 0 else 1 if said.issuperset(parts) else _UNSAID
        # A lone keyword must be able to fire. The words of one keyword share its weight.
        whole = max(min(total * boost * central, 2 if len(parts) == 1 else 1.25), 1 / len(keywords))
        for part in parts:
            weights[part] = max(weights.get(part, 0), whole * rarity(part) / total)
    for term, weight in list(weights.items()):
        if weight > _IN_TEXT and rarity(term) == 1:
            for key in loose(term):
                weights[key] = max(weights.get(key, 0), _LOOSE * weight)
    return weights


def search(snapshot: "Snapshot", space: str, query: Query) -> "list[Hit]":
    """The documents that reach the threshold, best first."""
    totals: dict[int, float] = {}
    get, total = snapshot.get, totals.get
    count, chosen = get(f"{space}:", (0, False))
    loosely = chosen and len(query.terms) <= _LOOSE_TERM_LIMIT
    for term in query.terms if count else ():
        found = get(f"{space}:{term}")
        if found is None and loosely:
            for key in loose(term):
                found = found or get(f"{space}:{key}")
        for number, weight in found.items() if found else ():
            totals[number] = total(number, 0) + weight
    scale = query.weight * (_ASKING if chosen and query.asks else 1)  # A fact can be the answer.
    floor = THRESHOLD / scale
    return best_first([(score * scale, n) for n, score in totals.items() if score >= floor])


def best_first(hits: "list[Hit]") -> "list[Hit]":
    return sorted(hits, key=lambda hit: (-hit[0], hit[1]))
