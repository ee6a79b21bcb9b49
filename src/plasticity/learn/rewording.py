"""Asks the model to reword several texts in one call."""

from typing import Any

import msgspec

from plasticity.llm.model import Model, ModelError, Request, instructions
from plasticity.safety import untrusted


class Point(msgspec.Struct):
    id: str
    text: str


class Reworded(msgspec.Struct):
    points: list[Point]


def reworded(
    model: Model | None,
    purpose: str,
    prompt: str,
    items: list[dict[str, Any]],
    file: str | None = None,
) -> dict[str, str]:
    """Each item's new text by its `id`, empty where the model gave no safe one.

    There are none without a model or if the call fails. `file` is the text that they are notes on.
    """
    if not model or not items:
        return {}
    material = msgspec.json.encode(
        items if file is None else {"file": file, "notes": items}
    ).decode()
    try:
        points = model.ask(Request(purpose, instructions(prompt), material, Reworded)).value.points
    except ModelError:
        return {}
    texts = {
        p.id: p.text.strip() for p in points if p.text.strip() and not untrusted.refusal(p.text)
    }
    return {item["id"]: texts.get(item["id"], "") for item in items}
