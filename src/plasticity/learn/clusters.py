"""Groups texts by their weighted terms, without comparing all pairs."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from plasticity.domain.learning import Learning
from plasticity.text.likeness import concepts
from plasticity.text.topics import BROAD

Vector = dict[str, float]

# A handful of texts says little about which words are common, so count as if there were more.
_UNSEEN_TEXTS = 100
_PROBES = 8
_POSTING_LIMIT = 30
_NEIGHBOURS = 6


def subject(learning: Learning) -> Counter[str]:
    """What a learning is about: its text, and the name and trigger that sum it up."""
    when = learning.when
    name = [word for word in concepts(learning.origin_id or learning.id) if word.isalpha()]
    found = Counter(concepts(learning.text))
    found.update({*concepts(" ".join((*when.keywords, *when.phrase, *when.command)))})
    found.update([word for word in name if word in found] * 2)
    return found


class Weights:
    """TF-IDF over a collection."""

    def __init__(self, documents: Sequence[Iterable[str]]) -> None:
        self._size = len(documents) + _UNSEEN_TEXTS
        self._frequency = Counter(term for document in documents for term in document)

    def vector(self, counts: Mapping[str, int]) -> Vector:
        weights = {
            term: (1 + math.log(count))
            * math.log(self._size / (self._frequency[term] + 2) + 1)
            * (0.5 if term in BROAD else 1)
            for term, count in counts.items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}


def cosine(one: Vector, other: Vector) -> float:
    return sum(one[term] * other[term] for term in sorted(one.keys() & other.keys()))


def total(vectors: Iterable[Vector]) -> Vector:
    summed: defaultdict[str, float] = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            summed[term] += weight
    return dict(summed)


def close_pairs(vectors: Sequence[Vector], least: float) -> list[tuple[float, int, int]]:
    """(cosine, earlier, later) for each vector's nearest earlier ones, closest first."""
    frequency = Counter(term for vector in vectors for term in vector)
    postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    pairs = []
    for number, vector in enumerate(vectors):
        shared = [entry for entry in vector.items() if frequency[entry[0]] > 1]
        shared.sort(key=lambda entry: (-entry[1], entry[0]))
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in shared[:_PROBES]:
            for other, theirs in postings[term][-_POSTING_LIMIT:]:
                scores[other] += weight * theirs
        for term, weight in shared[: 2 * _PROBES]:
            postings[term].append((number, weight))
        for other, _ in sorted(scores.items(), key=itemgetter(1))[-_NEIGHBOURS:]:
            if (score := cosine(vector, vectors[other])) >= least:
                pairs.append((score, other, number))
    return sorted(pairs, key=lambda pair: (-pair[0], pair[1:]))


def clusters(vectors: Sequence[Vector], least: float, largest: int) -> list[list[int]]:
    """Average linkage, so that a chain of loose likenesses never makes one group."""
    group = list(range(len(vectors)))
    members, sums = {number: [number] for number in group}, dict(enumerate(vectors))
    heap = [(-score, one, other) for score, one, other in close_pairs(vectors, least)]
    while heap:
        believed, one, other = heapq.heappop(heap)
        one, other = group[one], group[other]
        if one == other or len(members[one]) + len(members[other]) > largest:
            continue
        score = cosine(sums[one], sums[other]) / (len(members[one]) * len(members[other]))
        if score < least:
            continue
        if score < -believed - 1e-9:  # A side has grown since this link was scored.
            heapq.heappush(heap, (-score, one, other))
            continue
        for number in members[other]:
            group[number] = one
        members[one] += members.pop(other)
        sums[one] = total((sums[one], sums.pop(other)))
    return [sorted(numbers) for numbers in members.values()]
