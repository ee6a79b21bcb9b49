"""Asks the model to reword several texts in one call."""

import msgspec

from plasticity.features.skills.prose import Point
from plasticity.llm.model import Model, ModelError, Request, instructions
from plasticity.safety import untrusted


class Reworded(msgspec.Struct):
    points: list[Point]


def reworded(model: Model, purpose: str, prompt: str, material: object) -> dict[str, str] | None:
    """The new texts by id, or None if the call failed and the plain words must do."""
    request = Request(
        purpose, instructions(prompt), msgspec.json.encode(material).decode(), Reworded
    )
    try:
        points = model.ask(request).value.points
    except ModelError:
        return None
    return {
        p.id: p.text.strip() for p in points if p.text.strip() and not untrusted.refusal(p.text)
    }
