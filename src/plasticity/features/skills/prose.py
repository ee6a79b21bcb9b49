"""Writes the text for a cluster: a name, a description that says when to use it, and its points."""

import msgspec

from plasticity.domain import sha256, slug
from plasticity.domain.learning import Learning
from plasticity.features.skills.clusters import Cluster
from plasticity.features.skills.titles import OCCASION, naming
from plasticity.learn.budgeted import Point
from plasticity.learn.owner import brief
from plasticity.llm.model import Model, ModelError, Request, instructions
from plasticity.runtime.words import STOP, split
from plasticity.text.extension import valid_name


class Prose(msgspec.Struct):
    name: str
    title: str
    description: str
    points: list[Point]


def plain(cluster: Cluster) -> Prose:
    """The text without a model, from the members' own words."""
    points = [Point(member.learning.id, _point(member.learning)) for member in cluster.members]
    if cluster.idea:
        idea, title = cluster.idea.rstrip("."), brief(cluster.idea, 70).rstrip(".")
        uses = naming(cluster).description.rpartition(". Use ")[2] if points else ""
        description = f"{idea}. Use when asked for that{f', or {uses}' if uses else '.'}"
        return Prose(_name(slug(idea), title), title, description, points)
    title, description = naming(cluster)
    words = [word for word in split(title.removeprefix("Working with")) if word not in STOP]
    words += ["conventions"] * (len(words) == 1)  # One word alone could hide a tool's own name.
    return Prose(_name("-".join(words), title), title, description, points)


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


def _point(learning: Learning) -> str:
    """Outside its file a learning has no trigger, so a narrow one goes into its words."""
    when, text = learning.when, learning.text
    if OCCASION.match(text) or when.always or when.keywords:
        return text
    openings = {"After the error": when.error, "When running": when.command, "In": when.path}
    for words, values in openings.items():
        if values and not any(value in text for value in values):
            return f"{words} {' or '.join(f'`{value}`' for value in values)}: {text}"
    return text
