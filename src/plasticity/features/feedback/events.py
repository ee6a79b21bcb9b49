"""Agent events: what a planning or review agent decided, found or got wrong, and their table."""

import json
import os
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Record
from plasticity.domain.settings import LearnSettings
from plasticity.learn.projects import is_excluded, project_of
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize
from plasticity.store import DAY, Store
from plasticity.store.database import Table
from plasticity.store.sessions import Session

Kind = Literal[
    "classification", "design", "deployment", "finding", "verdict", "override", "fix", "evaluation"
]
Count = Annotated[int, Meta(ge=0, le=10**9)]

PLAN = "a plan sent back"  # The subject of that kind of override.
FIGURE_LIMIT = 20
INPUT_LIMIT = 1024 * 1024
_NOT_SPACE = re.compile(r"\S")

_NEEDS = {
    "classification": ("chosen",),
    "design": ("subject", "chosen"),
    "deployment": ("outcome",),
    "finding": ("type", "severity"),
    "verdict": ("verdict",),
    "override": ("subject", "recommended", "chosen"),
    "fix": ("type",),
    "evaluation": ("subject", "outcome"),
}
# The fields that take one of a few values, with each value by its accepted spellings.
_CHOICES: dict[str, dict[str, str]] = {
    "kind": {kind: kind for kind in get_args(Kind)},
    "severity": {"critical": "CRITICAL", "high": "HIGH"},
    "verdict": {"deploy": "DEPLOY", "fix required": "FIX REQUIRED", "blocked": "BLOCKED"},
    "outcome": dict.fromkeys(("pass", "passed", "success", "succeeded", "ok"), "pass")
    | dict.fromkeys(("fail", "failed", "failure"), "fail"),
}
_OTHER_NAMES = {"source_agent": "agent", "session_id": "session", "decision": "chosen"}
_TEXT_LIMIT, _NAME_LIMIT = 280, 120


class AgentEvent(Record, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    domain: str = ""
    session: str = ""
    agent: str = ""
    """The agent that reports it."""
    project: str = ""
    at: int = 0
    subject: str = ""
    text: str = ""
    type: str = ""
    """What kind of finding or fix it is."""
    severity: str = ""
    file: str = ""
    author: str = ""
    """The agent that wrote the faulted code."""
    recommended: str = ""
    chosen: str = ""
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    corrected: bool = False
    figures: dict[str, float] = {}  # noqa: RUF012 - msgspec copies it
    tasks: Count = 0
    tiers: Count = 0
    outcome: str = ""
    cause: str = ""
    verdict: str = ""
    critical: Count = 0
    high: Count = 0
    medium: Count = 0
    low: Count = 0
    from_report: bool = False
    """It was read out of a transcript."""


def parse(written: object) -> AgentEvent:
    """An event from the fields that an agent gave, in any letter case."""
    if not isinstance(written, dict):
        raise PlasticityError("An event is a JSON object with a `kind`.")
    fields: dict[str, Any] = {}
    for key, value in written.items():
        name = re.sub(r"[ -]", "_", str(key).strip().lower())
        value = value.strip() if isinstance(value, str) else value
        if value is not None:
            fields[_OTHER_NAMES.get(name, name)] = value
    for name, spellings in _CHOICES.items():
        if (value := str(fields.get(name, ""))) or name == "kind":
            if (plain := re.sub(r"[\s_-]+", " ", value.lower())) not in spellings:
                choices = ", ".join(dict.fromkeys(spellings.values()))
                raise PlasticityError(f"`{name}` is one of {choices}, not {value[:40]!r}.")
            fields[name] = spellings[plain]
    for name in ("tasks", "tiers"):
        if isinstance(fields.get(name), list):
            fields[name] = len(fields[name])
    if missing := [name for name in _NEEDS[fields["kind"]] if not fields.get(name)]:
        raise PlasticityError(f"The kind `{fields['kind']}` needs: {', '.join(missing)}.")
    try:
        event = msgspec.convert(fields, AgentEvent, strict=False)
    except msgspec.ValidationError as error:
        raise PlasticityError(f"{str(error).replace('$.', '')}.") from None
    if len(event.figures) > FIGURE_LIMIT or not all(abs(v) < 1e15 for v in event.figures.values()):
        raise PlasticityError(f"Give at most {FIGURE_LIMIT} figures, each an ordinary number.")
    return event


def parse_json(data: bytes, defaults: dict[str, Any]) -> list[AgentEvent]:
    """Events from a JSON object, a list of them, or one a line. `defaults` fill in their gaps."""
    if len(data) > INPUT_LIMIT:
        raise PlasticityError("The input is larger than the limit of 1 MiB. Send it in parts.")
    values, events, decoder = list[Any](), [], json.JSONDecoder()
    try:
        text, at = data.decode("utf-8-sig"), 0
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        problem = f"Nothing was recorded: the input is not JSON in UTF-8: {error}"
        raise PlasticityError(problem) from None
    for number, value in enumerate(values, 1):
        try:
            events.append(parse({**defaults, **value} if isinstance(value, dict) else value))
        except PlasticityError as error:
            raise PlasticityError(f"Nothing was recorded. Event {number}: {error}") from None
    return events


_decode = msgspec.json.Decoder(AgentEvent).decode


class AgentEvents(Table):
    def add(self, session: int, key: str, event: AgentEvent) -> None:
        """A key that the session already has adds nothing."""
        row = (session, key, msgspec.json.encode(event).decode())
        self.db.execute("INSERT OR IGNORE INTO agent_events VALUES (?, ?, ?)", row)

    def all(self) -> list[AgentEvent]:
        """Oldest first."""
        rows = self.db.execute(
            """SELECT body, id, project FROM agent_events JOIN sessions ON number = session
               ORDER BY agent_events.rowid"""
        )
        events = (replace(_decode(body), session=name, project=at) for body, name, at in rows)
        return sorted(events, key=lambda event: event.at)

    def projects(self) -> set[str]:
        query = "SELECT DISTINCT project FROM agent_events JOIN sessions ON number = session"
        return {project for (project,) in self.db.execute(query)}


def cleaned(event: AgentEvent) -> AgentEvent:
    """The event without secrets or personal paths."""

    def clean(text: str, limit: int = _NAME_LIMIT) -> str:
        return depersonalize(excerpt(text, limit))

    texts = {
        key: clean(value, _TEXT_LIMIT if key in ("text", "cause") else _NAME_LIMIT)
        for key, value in asdict(event).items()
        if value and isinstance(value, str)
    }
    texts |= {"domain": clean(event.domain).lower(), "session": "", "project": ""}
    return replace(event, **texts, figures={clean(k, 40): v for k, v in event.figures.items()})


def record(store: Store, events: Sequence[AgentEvent], folder: str, session: str = "") -> int:
    """Store the events and return how many were kept. Those without a session share one a day."""
    project, now, kept = project_of(folder, store), store.now(), 0
    if is_excluded(project, folder, store.config[LearnSettings].exclude):
        return 0
    with store.db.transaction():
        store.sessions.add_project(project)
        for event in events:
            name = (event.session or session or f"observed-{project.id}-{now // DAY}")[:200]
            if store.sessions.is_forgotten(name):
                continue
            # The sweep fills this in, if the session has a transcript.
            stub = Session(0, name, project.id, store.machine, False, False, now, now, 0, 0, now)
            known = store.sessions.find(name)
            number = known.number if known else store.sessions.merge(stub)
            stamped = cleaned(replace(event, at=event.at or now))
            AgentEvents(store.db).add(number, os.urandom(8).hex(), stamped)
            kept += 1
    return kept
