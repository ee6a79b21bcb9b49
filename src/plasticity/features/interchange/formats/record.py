"""Reads one record, or a list of them, whichever tool's key names and spellings it uses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from plasticity.domain import confidence
from plasticity.domain.learning import Trigger
from plasticity.features.interchange import foreign
from plasticity.features.interchange.foreign import Entry, Foreign, Unusable
from plasticity.features.interchange.formats import bullets
from plasticity.safety.redact import excerpt

_DIRECTIVE = ("action", "inject", "rule", "instinct", "text", "message", "content", "lesson")
_SOLUTION = ("solution", "fix", "workaround", "resolution", "rule", "pattern", "solution_pattern")
_LAST_SEEN = ("last_seen", "last_observed", "last_triggered", "last_reinforced", "last_used")
_DATES = (*_LAST_SEEN, "updated", "updated_at", "timestamp")
_KEPT = (
    *_DATES,
    *("source", "source_repo", "origin", "level", "severity", "occurrences", "observations"),
    *("added", "created", "created_at", "first_seen", "extracted", "date", "type", "tags"),
)
# Sections that narrow a directive. Without them it would say more than its author meant.
_QUALIFIER = re.compile(r"exception|caveat|when_not|do_not|don.?t|warning|unless|limitation")
_LAST_OBSERVED = re.compile(r"(?i)last (?:observed|seen)\W{0,5}(\d{4}-\d\d-\d\d)")
_UNREVIEWED = ("draft", "pending", "proposed")
_SWITCHED_OFF = ("archived", "rejected", "discarded", "dismissed", "deprecated", "disabled")
_LISTS = ("instincts", "rules", "proposals", "learnings", "patterns", "items", "archived")
_WORDS = {
    **dict.fromkeys(("very low", "low", "tentative", "weak"), confidence.TENTATIVE),
    **dict.fromkeys(("medium", "moderate"), confidence.MODERATE),
    **dict.fromkeys(("high", "strong"), confidence.STRONG),
    **dict.fromkeys(("very high", "near certain", "certain"), confidence.NEAR_CERTAIN),
}
_NUMBER = re.compile(r"(\d{1,3}(?:[.,]\d+)?|[.,]\d+) ?(%|/ ?10{1,2})?(?: .*)?")
_DATE_SPELLINGS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y"),
    *("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
)


class Fields:
    """Keys in any letter case, each read under the first of its names that has a value."""

    def __init__(self, *sources: dict[str, Any]) -> None:
        self.raw = {bullets.key_name(str(k)): v for s in sources[::-1] for k, v in s.items()}

    def __call__(self, *names: str) -> str:
        return next(filter(None, (as_text(self.raw.get(name)) for name in names)), "")


def read(head: dict[str, Any], text: str = "", kind: str = "instinct") -> Entry:
    body = bullets.body(text)
    nested = head.get("metadata")
    get = Fields(head, nested if isinstance(nested, dict) else {}, body.labels, body.sections)
    name = Fields(head, body.labels)("id", "name")
    if reason := switched_off(Fields(head)):
        return Unusable(name, reason)
    if kind == "memory note" and get("type").lower() != "feedback":
        return Unusable(name, "this memory note is not of the type `feedback`")
    trigger = " ".join(_trigger(get).split("\n"))
    unshaped = kind == "learned note" and not get(*_DIRECTIVE, *_SOLUTION)
    whole = text.strip() if unshaped or kind == "memory note" else ""
    directive = whole or _directive(head, get, body, bool(trigger))
    if not directive:
        return Unusable(name, "it has no directive: no action, solution or text")
    found = described(get, Foreign(format=kind, name=name, directive=directive))
    found = replace(found, hints=get("tags", "keywords"))
    if trigger.upper() == "EVERY_SESSION":
        return replace(found, when=Trigger(always=True), passive=True)
    # fs-cortex writes `action` as a key, and its regex may be a single word.
    one_word = "action" in head and trigger.isascii() and len(trigger.split()) == 1
    injected = bool(get("inject")) and not foreign.opens_prose(trigger)
    regex = get("trigger_pattern") or injected or one_word or foreign.looks_like_regex(trigger)
    if trigger and regex:
        when = Trigger(pattern=(foreign.translate(trigger),))
        return replace(found, when=when, passive=injected and not get("trigger_pattern"))
    return replace(found, condition=trigger)


def switched_off(get: Fields) -> str:
    if get("downvoted").lower() in ("true", "yes", "on", "1"):
        return "it was downvoted"
    if get("enabled", "active").lower() in ("false", "no", "off", "0"):
        return "it is switched off"
    states = (get("level").lower(), get("status").lower())
    return next((f"it is {state}" for state in states if state in _SWITCHED_OFF), "")


def described(get: Fields, found: Foreign) -> Foreign:
    """`found`, with the record's confidence, project, dates and evidence added."""
    written, evidence = get("confidence"), get("evidence")
    trust = parse_confidence(written)
    meta = {key: get(key).replace("\n", ", ") for key in _KEPT if get(key)}
    if observed := _LAST_OBSERVED.search(evidence):
        meta.setdefault("last_observed", observed[1])
    dates = [meta[key] for key in _DATES if key in meta]
    if meta.get("occurrences") == "0":  # It has not fired since the day that it was added.
        dates.append(get("added", "created"))
    unread = f"Its confidence, {excerpt(written, 20)!r}, is not clear; write it as 0.7 or 70%."
    warnings = [unread] if written and trust is None else []
    project = get("project")
    is_folder = "/" in project or "\\" in project
    return replace(
        found,
        confidence=trust,
        domain=get("domain", "category"),
        scope=get("scope").lower(),
        project_id=get("project_id").lower(),
        project_name=get("project_name") or ("" if is_folder else project),
        project_folder=project if is_folder else "",
        repository=get("source_repo"),
        source_agent=get("source_agent"),
        feedback_target=get("feedback_target"),
        unreviewed=found.unreviewed or get("level", "status").lower() in _UNREVIEWED,
        last_seen=max(map(parse_date, dates), default=0),
        evidence=tuple(bullets.items(evidence)),
        meta=meta,
        warnings=(*found.warnings, *warnings),
    )


def _trigger(get: Fields) -> str:
    if trigger := get("trigger_pattern", "trigger", "when", "condition"):
        if not isinstance(get.raw.get("trigger"), list):
            return trigger
        either = "|" if any(map(foreign.looks_like_regex, trigger.split("\n"))) else "; or "
        return trigger.replace("\n", either)
    return "; or ".join(bullets.items(get("when_to_use", "when_to_apply")))


def _directive(head: dict[str, Any], get: Fields, body: bullets.Body, triggered: bool) -> str:
    keys, sections = Fields(head, body.labels), Fields(body.sections)
    stated = dict.fromkeys(filter(None, (keys(*_DIRECTIVE), sections("action"))))
    if stated:
        parts = list(stated)
    elif solution := get(*_SOLUTION):
        problem = get("problem")
        parts = [solution, problem and f"The problem: {problem}"]
    else:
        others = [text for key, text in body.sections.items() if key not in ("evidence", "trigger")]
        # Under headings in another language, the first section is the action.
        named = triggered or keys("id", "name", "description", "confidence")
        parts = [body.lead or next(iter(others), "") or keys("description")] if named else []
        parts = parts if any(parts) else [body.title if triggered else keys("description")]
    for name, text in body.sections.items():
        if any(parts) and text not in parts and _QUALIFIER.search(name):
            parts.append(f"{name.replace('_', ' ').capitalize()}: {text}")
    return "\n\n".join(filter(None, parts))


def holds_list(data: object) -> bool:
    if not isinstance(data, dict):
        return isinstance(data, list)
    get = Fields(data)
    listed = any(isinstance(get.raw.get(name), (list, dict)) for name in _LISTS)
    return listed and "trigger" not in get.raw and "action" not in get.raw


def read_list(data: Any) -> Iterator[Entry]:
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
        return described(get, prompt)
    sinapsis = listed_under == "proposals" or "inject" in get.raw
    body = as_text(get.raw.pop("body", ""))
    found = read(get.raw, body, "Sinapsis" if sinapsis else "instinct")
    if isinstance(found, Foreign) and listed_under == "proposals":
        return replace(found, unreviewed=True)
    return found


def as_text(value: object) -> str:
    """Any value as text. A list becomes one line for each item."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def parse_confidence(written: str) -> float | None:
    """From 0 to 1, or None if it is not clear."""
    written = " ".join(written.lower().split())
    found = _NUMBER.fullmatch(written)
    if not found:
        return _WORDS.get(re.sub(r"[_-]", " ", written))
    number, unit = float(found[1].replace(",", ".")), found[2] or ""
    if unit:
        number /= 100 if unit == "%" else int(unit[1:])
    elif number > 10:  # A bare 7 may be 7% or 7 of 10, and is left unread.
        number /= 100
    return round(number, 4) if number <= 1 else None


def parse_date(written: str) -> int:
    """Seconds since 1970, or 0 if it is not clear, as with 01/02/2026."""
    if re.fullmatch(r"\d{10}(?:\d{3})?", written):
        return int(written[:10])
    found = re.match(r"\d{4}-\d{1,2}-\d{1,2}", written)
    day = found[0] if found else written.replace(",", "")
    for spelling in _DATE_SPELLINGS:
        with suppress(ValueError):
            noon = datetime.strptime(day, spelling).replace(hour=12, tzinfo=UTC)
            return max(int(noon.timestamp()), 0)
    return 0
