"""Runs a transcript past some rules, with the matchers that the hook uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.domain.backtest import FAILED, SUCCEEDED, Example, Hits
from plasticity.domain.events import Call, Event, Injection, Turn
from plasticity.hosts.claude.reader import Reader
from plasticity.hosts.exposure import is_stopped
from plasticity.runtime import call_index, prompts
from plasticity.runtime.calls import ToolCall
from plasticity.runtime.failure import hidden_error
from plasticity.runtime.rules import GLOBAL, MAIN
from plasticity.runtime.snapshot import Snapshot, pack
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_EXAMPLE_LIMIT = 120


class Replay:
    def __init__(self, rules: "Sequence[Compiled]") -> None:
        """Each rule's id is its position."""
        self._rules = rules
        self._calls = call_index.index(rules)
        self._on_prompts = any({"keywords", "phrase"} & rule["when"].keys() for rule in rules)
        numbered = {f"rule:{number}": rule for number, rule in enumerate(rules)}
        self._prompts = Snapshot(pack({**numbered, **prompts.index(rules)}))

    def over(self, path: Path, project: str) -> dict[int, Hits]:
        reader, found = Reader(path), defaultdict[int, Hits](Hits)
        for number, event, text, outcome in self._firings(reader):
            rule, agent = self._rules[number], (event.agent_type or MAIN).lower()
            if rule["scope"] in (GLOBAL, project) and agent in rule["only"].get("agent", [agent]):
                hits = found[number]
                hits.outcomes[event.id if isinstance(event, Call) else event.uuid] = outcome
                if all(each.outcome != outcome for each in hits.examples):
                    shown = depersonalize(excerpt(text, _EXAMPLE_LIMIT))
                    example = Example(reader.session, int(event.at), shown, outcome)
                    hits.examples.append(example)
        return found

    def _firings(self, reader: Reader) -> Iterator[tuple[int, Event, str, str]]:
        unchecked: dict[int, Call] = {}
        for event in reader:
            if isinstance(event, Call):
                call = ToolCall(self._calls, event.tool, event.input, reader.folder)
                numbers = {*call.triggers(), *call.errors(event.output, event.is_error)}
                for number in numbers:
                    text = event.command or f"{event.tool} {event.path}"
                    yield number, event, text, _outcome(event, self._rules[number])
                unchecked |= dict.fromkeys(() if event.is_error else call.edits(), event)
                for number in call.checks():
                    unchecked.pop(number, None)
            elif isinstance(event, Turn) or (
                isinstance(event, Injection) and event.event == "task"
            ):
                if isinstance(event, Turn) and event.channel == "prompt":
                    yield from _stopped(unchecked)
                if self._on_prompts:
                    every = len(self._rules)
                    for _, rule in prompts.match(self._prompts, event.text, bool, every):
                        yield int(rule["id"]), event, event.text, ""
        yield from _stopped(unchecked)


def _stopped(unchecked: dict[int, Call]) -> Iterator[tuple[int, Event, str, str]]:
    while unchecked:
        number, edit = unchecked.popitem()
        yield number, edit, f"stopped after editing {edit.path}", ""


def _outcome(call: Call, rule: "Compiled") -> str:
    if not call.answered or is_stopped(call):
        return ""
    hidden = call.command and hidden_error(call.command, call.output)
    known = any(
        error.casefold() in call.output.casefold() for error in rule["when"].get("error", ())
    )
    return FAILED if call.is_error or hidden or known else SUCCEEDED
