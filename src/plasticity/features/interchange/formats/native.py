"""Our own formats: a learning's file, and the export that holds many of them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

import msgspec

from plasticity.domain.confidence import OWNER_WROTE
from plasticity.domain.errors import PlasticityError
from plasticity.domain.learning import Approved, Record
from plasticity.features.interchange.foreign import Entry, Native, Unusable
from plasticity.store import learning_file

FORMAT = 1
_MARK = "plasticity_export"

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**32)]


class _ExportedLearning(Record, frozen=True):
    id: str
    file: str
    """The learning's file, as it was approved."""
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)]
    sessions: _Count = 0
    evidence_at: _Count = 0
    project_name: str = ""


def render(learnings: Iterable[Approved], project_names: Mapping[str, str]) -> str:
    named = {scope: name for scope, name in project_names.items() if name != scope}
    entries = [
        _ExportedLearning(
            id=approved.learning.id,
            file=approved.source,
            confidence=approved.confidence,
            sessions=approved.sessions,
            evidence_at=approved.evidence_at,
            project_name=named.get(approved.learning.scope, ""),
        )
        for approved in learnings
    ]
    export = {_MARK: FORMAT, "learnings": msgspec.to_builtins(entries)}
    return json.dumps(export, indent=2, ensure_ascii=False) + "\n"


def is_export(data: object) -> bool:
    return isinstance(data, dict) and _MARK in data


def read_export(data: dict[str, Any]) -> Iterator[Entry]:
    if data[_MARK] != FORMAT:
        raise PlasticityError("this export needs a newer Plasticity: upgrade it")
    if not isinstance(data.get("learnings"), list):
        raise PlasticityError("this export has no list of `learnings`")
    for item in data["learnings"]:
        try:
            yield _entry(msgspec.convert(item, _ExportedLearning))
        except (msgspec.ValidationError, UnicodeError) as error:
            yield Unusable("", str(error), refused=True)


def read_file(name: str, source: str) -> Entry:
    return _entry(_ExportedLearning(id=name, file=source, confidence=OWNER_WROTE))


def _entry(exported: _ExportedLearning) -> Entry:
    known = msgspec.structs.asdict(exported)
    name, source = known.pop("id"), known.pop("file").encode(errors="replace").decode()
    try:
        return Native(learning=learning_file.parse(name, source), source=source, **known)
    except PlasticityError as error:
        return Unusable(name, str(error), refused=True)
