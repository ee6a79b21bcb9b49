"""Builds the exact changes that proposals carry."""

import msgspec

from plasticity.domain.ids import sha256
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import LearningChange
from plasticity.store import learning_file


def adding(learning: Learning) -> LearningChange:
    source = learning_file.render(learning)
    return LearningChange(id=learning.id, before=None, after=source, learning=learning)


def replacing(current: Approved, learning: Learning) -> LearningChange:
    return msgspec.structs.replace(adding(learning), before=sha256(current.source))


def retiring(current: Approved) -> LearningChange:
    return LearningChange(id=current.learning.id, before=sha256(current.source), after=None)


def renamed(learning: Learning, name: str) -> Learning:
    """The learning under another id, remembering the one that it came with."""
    if name == learning.id:
        return learning
    return msgspec.structs.replace(learning, id=name, origin_id=learning.origin_id or learning.id)
