"""hookify's rules: regexes over one field of a call, which warn or block."""

import re
from dataclasses import replace
from itertools import permutations
from typing import Any

from plasticity.domain.confidence import OWNER_WROTE
from plasticity.domain.learning import Trigger
from plasticity.features.interchange import foreign
from plasticity.features.interchange.foreign import Entry, Foreign, Unusable
from plasticity.features.interchange.formats import record
from plasticity.features.interchange.formats.record import Fields

_EDITS = ("Edit", "Write", "MultiEdit")
_TOOLS = {"bash": ("Bash",), "file": _EDITS, "all": ("Bash", *_EDITS)}
_KEYS = {
    "command": "command",
    "file_path": "file_path",
    **dict.fromkeys(("new_text", "new_string", "content"), "(?:new_string|content)"),
    **dict.fromkeys(("old_text", "old_string"), "old_string"),
}
_OPERATORS = {"contains": "{}", "equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$"}
_CONDITION_LIMIT = 3  # RE2 has no "and", so each order of the conditions is one pattern.

_CHARACTER = r'(?:[^"\\]|\\.)'
_IN_JSON = {
    ".": _CHARACTER,
    "^": '"',
    "$": '"',
    r"\s": r"(?: |\\[nrt])",
    r"\b": r"(?:\b|\\[nt])",
    r"\n": r"(?:\\n)",
    r"\\": r"(?:\\\\)",
}


def read(head: dict[str, Any], message: str) -> Entry:
    get = Fields(head)
    name, event = get("name"), get("event").lower() or "all"
    if reason := record.switched_off(get) or ("" if message else "it has no message"):
        return Unusable(name, reason)
    found = Foreign(format="hookify", name=name, directive=message, confidence=OWNER_WROTE)
    listed = head.get("conditions")
    given = [Fields(c) for c in listed if isinstance(c, dict)] if isinstance(listed, list) else []
    field = "new_text" if event == "file" else "command" if event == "bash" else ""
    if not given and get("pattern"):
        given = [Fields({"field": field, "pattern": get("pattern")})]
    regexes = [(condition("field").lower(), _regex(condition)) for condition in given]
    if any(foreign.holds_secret(regex) for _, regex in regexes):
        return Unusable(name, "its trigger holds what looks like a secret", refused=True)
    blocks = get("action").lower() == "block"
    if event not in _TOOLS:
        words = " ".join(w for _, regex in regexes for w in foreign.literals(regex))
        warnings = (f"It blocked the `{event}` event; here it only reminds.",) if blocks else ()
        if event == "stop":
            when = Trigger(always=True)
            return replace(found, condition="before stopping", when=when, warnings=warnings)
        keywords = tuple(dict.fromkeys(re.findall(r"\w{2,}", words.lower())))
        return replace(found, when=Trigger(keywords=keywords), warnings=warnings)
    usable = [(name, regex) for name, regex in regexes if regex and (name in _KEYS or not name)]
    if not usable:
        return Unusable(name, "it has no pattern or condition that a trigger can express")
    tools = tuple(filter(None, get("tool_matcher").split("|"))) or _TOOLS[event]
    when = Trigger(pattern=_all_of(usable[:_CONDITION_LIMIT]), tools=tools)
    if len(usable[:_CONDITION_LIMIT]) < len(given):
        wider = (
            "One of its conditions cannot be expressed, so it fires more widely and only reminds."
        )
        return replace(found, when=when, passive=True, warnings=(wider,))
    return replace(found, when=when, passive=True, action="block" if blocks else "remind")


def _regex(condition: Fields) -> str:
    operator, pattern = condition("operator").lower() or "regex_match", condition("pattern")
    if operator == "regex_match":
        return pattern
    return _OPERATORS.get(operator, "").format(re.escape(pattern)) if pattern else ""


def _all_of(conditions: list[tuple[str, str]]) -> tuple[str, ...]:
    if len(conditions) == 1 and conditions[0][0] in ("command", ""):
        return (foreign.translate(conditions[0][1]),)
    parts = [_in_field(_KEYS.get(name, r"\w+"), regex) for name, regex in conditions]
    return tuple("(?i)" + ".*".join(order) for order in permutations(parts))


def _in_field(key: str, regex: str) -> str:
    """A regex over one value of the input's JSON.

    Over the whole input, a rule against adding `console.log` would also block removing it.
    """

    def escaped(token: re.Match[str]) -> str:
        is_quote = '"' in token[0] and not token[0].startswith("[^")
        return rf"(?:\\?{token[0]})" if is_quote else _IN_JSON.get(token[0], token[0])

    plain = foreign.translate(regex).removeprefix("(?i)")
    inner = re.sub(r'\\.|\[(?:[^\]\\]|\\.)*\]|[.^$"]', escaped, plain)
    return f'"{key}": ?(?:"{_CHARACTER}*)?(?:{inner})'
