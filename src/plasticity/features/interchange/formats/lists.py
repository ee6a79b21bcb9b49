"""Lists of records in JSON or YAML: Sinapsis' three files, claude-reflect's queue and the like."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plasticity.features.interchange.foreign import Entry, Foreign, Unusable
from plasticity.features.interchange.formats import record, values
from plasticity.features.interchange.formats.record import Fields

_LISTS = ("instincts", "rules", "proposals", "learnings", "patterns", "items", "archived")


def holds_list(data: object) -> bool:
    if not isinstance(data, dict):
        return isinstance(data, list)
    get = Fields(data)
    listed = any(isinstance(get.raw.get(name), (list, dict)) for name in _LISTS)
    return listed and "trigger" not in get.raw and "action" not in get.raw


def read(data: Any) -> Iterator[Entry]:
    if isinstance(data, dict) and holds_list(data):
        fields = Fields(data).raw
        for name in _LISTS:
            listed = fields.get(name)
            if isinstance(listed, dict):
                listed = [{"id": k, **v} if isinstance(v, dict) else v for k, v in listed.items()]
            for item in listed if isinstance(listed, list) else ():
                yield _entry(item, name)
    else:
        for item in data if isinstance(data, list) else [data]:
            yield _entry(item, "")


def _entry(item: object, listed_under: str) -> Entry:
    if not isinstance(item, dict):
        return Unusable("", "it is not a record of keys and values")
    get = Fields(item)
    if listed_under == "archived":
        return Unusable(get("id"), "it is archived")
    if "message" in get.raw and not get("trigger", "action"):
        if not get("message"):
            return Unusable("", "it has no message")
        prompt = Foreign(format="claude-reflect", directive=get("message"), unreviewed=True)
        return record.described(get, prompt)
    sinapsis = listed_under == "proposals" or "inject" in get.raw
    body = values.text(get.raw.pop("body", ""))
    found = record.read(get.raw, body, "Sinapsis" if sinapsis else "instinct")
    if isinstance(found, Foreign) and listed_under == "proposals":
        return replace(found, unreviewed=True)
    return found
