"""A struct's JSON schema, in the subset that every backend's strict mode accepts."""

from typing import Any

import msgspec

_KEPT = ("type", "enum")


def schema_of(shape: type) -> dict[str, Any]:
    """No references, no optional fields and no bounds. Decoding the answer checks the bounds."""
    whole = msgspec.json.schema(shape)

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = whole["$defs"][node["$ref"].rpartition("/")[2]]
        result = {key: node[key] for key in _KEPT if key in node}
        if "enum" in node and all(isinstance(value, str) for value in node["enum"]):
            result["type"] = "string"
        if "items" in node:
            result["items"] = strict(node["items"])
        if "anyOf" in node:
            result["anyOf"] = [strict(option) for option in node["anyOf"]]
        if "properties" in node:
            result["properties"] = {name: strict(v) for name, v in node["properties"].items()}
            result |= {"required": list(node["properties"]), "additionalProperties": False}
        return result

    return strict(whole)
