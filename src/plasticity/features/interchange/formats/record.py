"""Turns one record's keys and body into a `Foreign`, whichever tool's names it uses."""

import re
from dataclasses import replace
from typing import Any

from plasticity.domain.learning import Trigger
from plasticity.features.interchange.foreign import Entry, Foreign, Unusable
from plasticity.features.interchange.formats import loose, markdown, patterns, values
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


class Fields:
    """Keys in any letter case, each read under the first of its names that has a value."""

    def __init__(self, *sources: dict[str, Any]) -> None:
        self.raw = {loose.key_name(str(k)): v for each in sources[::-1] for k, v in each.items()}

    def __call__(self, *names: str) -> str:
        return next(filter(None, (values.text(self.raw.get(name)) for name in names)), "")


def read(head: dict[str, Any], text: str = "", kind: str = "instinct") -> Entry:
    body = markdown.body(text)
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
    injected = bool(get("inject")) and not patterns.opens_prose(trigger)
    regex = get("trigger_pattern") or injected or one_word or patterns.looks_like_regex(trigger)
    if trigger and regex:
        when = Trigger(pattern=(patterns.translate(trigger),))
        return replace(found, when=when, passive=injected and not get("trigger_pattern"))
    return replace(found, condition=trigger)


def switched_off(get: Fields) -> str:
    if values.is_true(get("downvoted")):
        return "it was downvoted"
    if values.is_false(get("enabled", "active")):
        return "it is switched off"
    states = (get("level").lower(), get("status").lower())
    return next((f"it is {state}" for state in states if state in _SWITCHED_OFF), "")


def described(get: Fields, found: Foreign) -> Foreign:
    """With all that the record says about itself."""
    written, evidence = get("confidence"), get("evidence")
    trust = values.confidence(written)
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
        last_seen=max(map(values.moment, dates), default=0),
        evidence=tuple(markdown.items(evidence)),
        meta=meta,
        warnings=(*found.warnings, *warnings),
    )


def _trigger(get: Fields) -> str:
    if trigger := get("trigger_pattern", "trigger", "when", "condition"):
        if not isinstance(get.raw.get("trigger"), list):
            return trigger
        either = "|" if any(map(patterns.looks_like_regex, trigger.split("\n"))) else "; or "
        return trigger.replace("\n", either)
    return "; or ".join(markdown.items(get("when_to_use", "when_to_apply")))


def _directive(head: dict[str, Any], get: Fields, body: markdown.Body, triggered: bool) -> str:
    keys, sections = Fields(head, body.labels), Fields(body.sections)
    stated = dict.fromkeys(filter(None, (keys(*_DIRECTIVE), sections("action"))))
    if stated:
        parts = list(stated)
    elif solution := get(*_SOLUTION):
        problem = get("problem")
        parts = [solution, problem and f"The problem: {problem}"]
    else:
        others = [
            text for name, text in body.sections.items() if name not in ("evidence", "trigger")
        ]
        # Under headings in another language, the first section is the action.
        named = triggered or keys("id", "name", "description", "confidence")
        parts = [body.lead or next(iter(others), "") or keys("description")] if named else []
        parts = parts if any(parts) else [body.title if triggered else keys("description")]
    for name, text in body.sections.items():
        if any(parts) and text not in parts and _QUALIFIER.search(name):
            parts.append(f"{name.replace('_', ' ').capitalize()}: {text}")
    return "\n\n".join(filter(None, parts))
