"""Typed keys for the single values in the database's `meta` table.

The keys here are read by several packages. Any other is declared beside the code that uses it.
"""

from typing import Any, Generic, Literal, TypeVar, cast

import msgspec

Value = TypeVar("Value")
Freshness = Literal["", "stale", "building", "fresh"]
"""The state of a file that is compiled from the database."""


class MetaKey(Generic[Value]):
    """Text is stored as it is, true as `yes`, and the rest as JSON. No text means `default`."""

    def __init__(self, name: str, default: Value, json_type: Any = int) -> None:
        self.name, self._default, self._json_type = name, default, json_type

    def encode(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, bool) or value is None:
            return "yes" if value else ""
        return msgspec.json.encode(value).decode()

    def decode(self, stored: str) -> Value:
        if isinstance(self._default, str | bool):
            return cast(Value, type(self._default)(stored))
        text = stored or msgspec.json.encode(self._default)  # So that no list is shared.
        return cast(Value, msgspec.json.decode(text, type=self._json_type))


INSTALLED = MetaKey("installed", False)
INSTALLED_AT = MetaKey("installed-at", 0)
"""When `init` last changed the host's settings."""
MACHINE = MetaKey("machine", "")
MODEL_PROBLEM = MetaKey("model-problem", "")
"""Why the last use of the model stopped early."""
PATH = MetaKey("path", "")
"""The PATH that `init` had, for scheduled jobs."""
REPAIRED_AT = MetaKey("mended", 0)
SCHEDULE = MetaKey("schedule", "")
"""The job times that the scheduler was last given."""
SCHEDULED_AT = MetaKey("scheduled", 0)
SNAPSHOT = MetaKey[Freshness]("snapshot", "")
SWEPT_AT = MetaKey("swept", 0)
