"""Names a cluster and says when to use it, from whole phrases that its members wrote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plasticity.domain.learning import Learning
from plasticity.features.skills.clusters import Cluster
from plasticity.runtime.words import STOP, stem, terms
from plasticity.text.likeness import concepts
from plasticity.text.topics import BROAD

OCCASION = re.compile(
    r"\W*((?:when|whenever|before|after)\b"
    r"(?:[^:\n]{8,220}?:\s|.{8,160}?(?:[,.]\s|\n)))",
    re.I,
)
_ASIDE = re.compile(r"\s+\([^()]*\)")
_WORD = re.compile(r"`[^`]*`|\w[\w'./+#-]*\w|\w|\S")
# A phrase may be cut before one of these, and still read as whole.
_JOINTS = """
across after and as because before by for from in on or since so that to using via when where which
while with without
"""
_VAGUE = """
new existing multiple multi specific complex similar single related different same first every full
entire broad large small separate dependent code file task work change implementation feature
project codebase repository pattern step thing way time case convention rule format
"""
_FIELDS = "naming testing logging linting formatting caching planning mocking debugging routing"
_TITLE_WORDS, _PHRASE_WORDS, _LISTED = 5, 11, 3


class Naming(NamedTuple):
    title: str
    description: str


def naming(cluster: Cluster) -> Naming:
    learnings = [member.learning for member in cluster.members]
    occasions = _distinct(_shortened(occasion(learning), _PHRASE_WORDS) for learning in learnings)
    title, subject = _title(cluster, learnings, occasions)
    gists = _distinct(map(_gist, learnings))
    covers = f": {'; '.join(gists)}" if gists else ""
    uses = occasions if len(occasions) > 1 or not subject else [*occasions, subject]
    return Naming(title, f"{title}{covers}. Use {_either(uses)}.")


def occasion(learning: Learning) -> str:
    if found := OCCASION.match(_ASIDE.sub("", learning.text)):
        return found[1][0].lower() + found[1][1:].rstrip(":,. \n")
    when = learning.when
    if commands := when.command or (when.about.commands if when.about else ()):
        return f"when running `{commands[0]}`"
    files = when.path or (when.about.files if when.about else ())
    return f"when editing `{files[0]}`" if files else ""


def _title(cluster: Cluster, learnings: list[Learning], occasions: list[str]) -> tuple[str, str]:
    """With the occasion that the title stands for, unless it was made from one."""
    texts = [learning.text for learning in learnings]
    least = max(2, len(texts) / 2)
    held = {phrase: n for phrase, n in _noun_phrases(texts).items() if n >= least}

    def worth(phrase: str) -> float:
        weight = sum(cluster.centre.get(term, 0) for term in concepts(phrase))
        return held[phrase] * weight

    best = max(held, key=worth, default="")
    stems = Counter(term for text in texts for term in set(terms(text)))
    fields = [
        f for f in _FIELDS.split() if f != cluster.domain and stems[stem(f)] > 0.7 * len(texts)
    ]
    best = best if " " in best else next(iter(fields), best)
    ordinary = {stem(word) for word in _WORD.findall(" ".join(texts)) if word.islower()}
    is_name = not best.islower() and stem(best.lower()) not in ordinary
    is_telling = " " in best or best in _FIELDS.split() or is_name
    if not (best and is_telling) and (activity := _activity(texts, occasions)):
        return _capital(activity), ""
    subject = best or cluster.domain.replace("-", " ") or "project"
    if best.endswith("s") or (best and is_name and " " not in best):
        return f"Working with {subject}", f"when working with {subject}"
    return f"{_capital(subject)} conventions", f"when a task touches on {subject}"


def _noun_phrases(texts: Sequence[str]) -> dict[str, int]:
    """Runs of up to three words that end where a noun would, with how many texts hold each."""
    verbs = {stem(gist.split()[0].lower()) for text in texts if (gist := _directive(text)).split()}
    holders, spellings = defaultdict[str, set[int]](set), defaultdict[str, Counter[str]](Counter)
    for number, text in enumerate(texts):
        words = _WORD.findall(text)
        for start, end in _spans(words):
            run, after = words[start:end], "".join(words[end : end + 1])
            key = " ".join(stem(word.lower()) for word in run)
            holders[key].add(number)
            opens = start == 0 or words[start - 1] in (":", ".", ";", "Always", "Never")
            is_order = opens and stem(run[0].lower()) in verbs
            ends = not after[:1].isalpha() or after.lower() in STOP or not run[-1].islower()
            if not is_order and (ends or run[-1] in _FIELDS.split()):
                spellings[key][
                    " ".join(w.lower() if opens and w.istitle() else w for w in run)
                ] += 1
    return {spelt.most_common(1)[0][0]: len(holders[key]) for key, spelt in spellings.items()}


def _spans(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    vague = {*map(stem, _VAGUE.split())}

    def may_name(word: str) -> bool:
        is_verb = word.endswith(("ing", "ed", "ly")) and word.lower() not in _FIELDS.split()
        return word.isalpha() and len(word) > 1 and word.lower() not in STOP and not is_verb

    for start, first in enumerate(words):
        for end in range(start + 1, min(start + 3, len(words)) + 1):
            if not may_name(words[end - 1]) or stem(first.lower()) in vague:
                break
            if end > start + 1 or stem(first.lower()) not in BROAD:
                yield start, end


def _activity(texts: Sequence[str], occasions: Sequence[str]) -> str:
    """Such as "importing modules": the occasion whose words the members most share."""
    holders = Counter(term for text in texts for term in set(concepts(text)))
    doings = (_shortened(o.partition(" ")[2], _TITLE_WORDS) for o in occasions if o[:4] == "when")
    found = [d for d in doings if " " in d and d.split()[0].endswith("ing") and "`" not in d]

    def shared(doing: str) -> float:
        own = concepts(doing) or [""]
        return float(sum(holders[term] - 1 for term in own) / len(own) ** 0.5)

    return max((doing for doing in found if shared(doing) > 0), key=shared, default="")


def _directive(text: str) -> str:
    text = _ASIDE.sub("", text)
    while found := OCCASION.match(text):
        text = text[found.end() :]
    return text.strip()


def _gist(learning: Learning) -> str:
    """Its first sentence, if that is short. Half of a rule could say something else."""
    sentence = re.split(r"(?<=\S)[.;](?:\s|$)|\s[—–-]\s|\n", _directive(learning.text))[0]
    first = sentence.partition(" ")[0]
    if not 2 < len(sentence.split()) <= _PHRASE_WORDS or re.search(r":(\s|$)", sentence):
        return ""
    return sentence[0].lower() + sentence[1:] if first.istitle() else sentence


def _shortened(phrase: str, limit: int) -> str:
    """Cut where a clause or a list goes on, or nothing if there is no such place."""
    words = phrase.split()
    if len(words) <= limit:
        return phrase
    for end in range(limit, 1, -1):
        whole = words[end] in _JOINTS.split() or words[end - 1].endswith(",")
        last = words[end - 1].rstrip(",")
        if whole and last.lower() not in STOP and not last.endswith("ing"):
            return " ".join(words[:end]).partition(", ")[0].rstrip(",")
    return ""


def _distinct(phrases: Iterator[str]) -> list[str]:
    """The first few, less those that say what an earlier one does."""
    kept: list[str] = []
    for phrase in filter(None, phrases):
        own = set(concepts(phrase))
        if not any(own <= (other := set(concepts(k))) or other <= own for k in kept):
            kept.append(phrase)
    return kept[:_LISTED]


def _either(uses: Sequence[str]) -> str:
    return ", or ".join(filter(None, (", ".join(uses[:-1]), *uses[-1:])))


def _capital(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase
