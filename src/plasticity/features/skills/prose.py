"""Writes the text for a cluster: a name, a description that says when to use it, and its points."""

import re
from collections import Counter
from itertools import pairwise

import msgspec

from plasticity.domain import sha256, slug
from plasticity.domain.learning import Learning
from plasticity.features.skills.clusters import Cluster
from plasticity.learn.budgeted import Point
from plasticity.learn.owner import brief
from plasticity.llm.model import Model, ModelError, Request, instructions
from plasticity.runtime.words import split
from plasticity.text.extension import valid_name
from plasticity.text.likeness import concepts
from plasticity.text.topics import BROAD

_OCCASION = re.compile(r"\W*((?:when|whenever|before|after)\b.{8,160}?)(?:[:,]\s|\.\s|\n)", re.I)
_OCCASIONS_SHOWN = 3


class Prose(msgspec.Struct):
    name: str
    title: str
    description: str
    points: list[Point]


def plain(cluster: Cluster) -> Prose:
    """The text without a model, from the members' own words."""
    words = _topic_words(cluster)
    points = [Point(member.learning.id, _point(member.learning)) for member in cluster.members]
    if cluster.idea:
        title = brief(cluster.idea, 70).rstrip(".")
        description = f"{cluster.idea.rstrip('.')}. Use when the task involves {_listed(words)}."
        return Prose(_name(slug(cluster.idea), title), title, description, points)
    phrase = _shared_phrase(cluster, words)
    texts = [set(concepts(_searchable(member.learning))) for member in cluster.members]
    shared = [word for word in words if sum(set(concepts(word)) <= terms for terms in texts) > 1]
    # One member's word would misname the rest, so members that share few go by their domain.
    by_domain = not phrase and len(shared) < 2
    if by_domain:
        words = [cluster.domain, *(word for word in words if word != cluster.domain)]
    lead = phrase or ([cluster.domain] if by_domain else shared[:2])
    occasions = dict.fromkeys(filter(None, (_occasion(m.learning) for m in cluster.members)))
    uses = [*list(occasions)[:_OCCASIONS_SHOWN], f"when the task involves {_listed(words)}"]
    title = f"Conventions for {(' ' if phrase else ' and ').join(lead)}"
    field = "" if by_domain else f" ({cluster.domain})"
    name = "-".join([*lead, "conventions"] if by_domain else lead).lower()
    return Prose(_name(name, title), title, f"{title}{field}. Use {'; '.join(uses)}.", points)


def written(cluster: Cluster, model: Model, fallback: Prose) -> Prose | None:
    """The text by the model. A point that it leaves out keeps its own words, so none is lost."""
    material = {"domain": cluster.domain, "purpose": cluster.idea, "points": fallback.points}
    text = msgspec.json.encode(material).decode()
    try:
        answer = model.ask(Request("grow", instructions("grow"), text, Prose)).value
    except ModelError:
        return None
    own = {point.id: point for point in fallback.points}
    # Only an idea may bring points of its own; elsewhere they would be made up.
    points = {p.id: p for p in answer.points if p.text.strip() and (p.id in own or cluster.idea)}
    return Prose(
        valid_name(answer.name) or fallback.name,
        brief(answer.title) or fallback.title,
        answer.description.strip() or fallback.description,
        [*points.values(), *(point for name, point in own.items() if name not in points)],
    )


def _name(words: str, title: str) -> str:
    return valid_name(words) or f"learned-{sha256(title)[:6]}"


def _listed(words: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), *words[-1:]))) or "this"


def _topic_words(cluster: Cluster, limit: int = 5) -> list[str]:
    """The heaviest terms that members share, each as it is most often spelt."""
    spellings: dict[str, Counter[str]] = {}
    holders: Counter[str] = Counter()
    for text in [cluster.idea, *(_searchable(member.learning) for member in cluster.members)]:
        holders.update(set(concepts(text)))
        for word in split(text):
            for term in concepts(word):
                spellings.setdefault(term, Counter())[word] += 1
    telling = [t for t in cluster.centre if t in spellings and len(t) > 1 and not t.isdigit()]
    vague = {term for term in telling if term in BROAD or len(term) < 3 or term == "every"}
    telling.sort(key=lambda t: (holders[t] < 2, t in vague, -cluster.centre[t] * holders[t], t))
    return [spellings[term].most_common(1)[0][0] for term in telling[:limit]]


def _shared_phrase(cluster: Cluster, topic: list[str]) -> list[str]:
    """Two topic words that several members write side by side, as in `unit tests`."""
    wanted = set(concepts(" ".join(topic)))
    holders: dict[tuple[str, ...], set[str]] = {}
    spellings: dict[tuple[str, ...], list[str]] = {}
    for learning, *_ in cluster.members:
        for pair in (*pairwise(split(learning.text)), *pairwise(split(learning.id))):
            if len({*(key := tuple(concepts(" ".join(pair))))} & wanted) == 2:
                holders.setdefault(key, set()).add(learning.id)
                spellings.setdefault(key, list(pair))
    lead = concepts(topic[0]) if topic else []
    shared = [key for key in holders if set(lead) <= set(key) and len(holders[key]) > 1]
    return spellings[max(shared, key=lambda key: len(holders[key]))] if shared else []


def _searchable(learning: Learning) -> str:
    return " ".join((learning.text, *learning.when.keywords))


def _occasion(learning: Learning) -> str:
    if found := _OCCASION.match(learning.text):
        return found[1][0].lower() + found[1][1:]
    when = learning.when
    if when.command:
        return f"when running `{when.command[0]}`"
    if when.about and when.about.commands:
        return f"when running `{when.about.commands[0]}`"
    files = when.path or (when.about.files if when.about else ())
    return f"when editing `{files[0]}`" if files else ""


def _point(learning: Learning) -> str:
    """Outside its file a learning has no trigger, so a narrow one goes into its words."""
    when, text = learning.when, learning.text
    if _OCCASION.match(text) or when.always or when.keywords:
        return text
    openings = {"After the error": when.error, "When running": when.command, "In": when.path}
    for words, values in openings.items():
        if values and not any(value in text for value in values):
            return f"{words} {' or '.join(f'`{value}`' for value in values)}: {text}"
    return text
