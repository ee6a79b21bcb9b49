"""Runs a transcript past some rules, with the `evaluate` that the hook uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.domain.backtest import FAILED, SUCCEEDED, Example, Hits
from plasticity.domain.events import Call, Event, Injection, Turn
from plasticity.hosts import transcripts
from plasticity.hosts.host import Transcript
from plasticity.runtime import checks, prompts
from plasticity.runtime.action import AFTER, BEFORE, REPLY, STOP, Action
from plasticity.runtime.evaluate import BROKEN, VERDICTS, evaluate
from plasticity.runtime.failure import hidden_error
from plasticity.runtime.rules import GLOBAL, MAIN
from plasticity.runtime.snapshot import Snapshot, pack
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_EXAMPLE_LIMIT = 120
_Noted = dict[int, list[tuple[str, Call]]]
"""By a check's number, its notes since the last stop, each with the call that made it."""


class Replay:
    def __init__(self, rules: "Sequence[Compiled]") -> None:
        """Each rule's id is its position."""
        self._rules = rules
        self._calls = checks.index(rules)
        self._on_prompts = any({"keywords", "phrase"} & rule["when"].keys() for rule in rules)
        numbered = {f"rule:{number}": rule for number, rule in enumerate(rules)}
        self._prompts = Snapshot(pack({**numbered, **prompts.index(rules)}))

    def over(self, path: Path, project: str) -> dict[int, Hits]:
        reader, found = transcripts.read(path), defaultdict[int, Hits](Hits)
        for number, event, text, outcome in self._firings(reader):
            rule, agent = self._rules[number], (event.agent_type or MAIN).lower()
            if rule["scope"] in (GLOBAL, project) and agent in rule["only"].get("agent", [agent]):
                hits = found[number]
                hits.outcomes[event.id if isinstance(event, Call) else event.uuid] = outcome
                if all(example.outcome != outcome for example in hits.examples):
                    shown = depersonalize(excerpt(text, _EXAMPLE_LIMIT))
                    example = Example(reader.session, int(event.at), shown, outcome)
                    hits.examples.append(example)
        return found

    def _firings(self, reader: Transcript) -> Iterator[tuple[int, Event, str, str]]:
        noted: _Noted = {}
        for event in reader:
            if isinstance(event, Call):
                for number in self._broken_by(event, reader.folder, noted):
                    text = event.command or f"{event.tool} {event.path}"
                    yield number, event, text, _outcome(event, self._rules[number])
            elif isinstance(event, Turn) or (
                isinstance(event, Injection) and event.event == "task"
            ):
                if isinstance(event, Turn) and event.channel == "prompt":
                    yield from self._stopped(noted)
                if self._on_prompts:
                    every = len(self._rules)
                    for _, rule in prompts.match(self._prompts, event.text, bool, every):
                        yield int(rule["id"]), event, event.text, ""
        yield from self._stopped(noted)

    def _broken_by(self, call: Call, folder: str, noted: _Noted) -> set[int]:
        broken: set[int] = set()
        for action in call.actions(folder):
            action.output, action.failed = call.output, call.is_error
            for moment in (BEFORE, AFTER):
                for verdict, numbers in evaluate(self._calls, moment, action).items():
                    if verdict == BROKEN:
                        broken.update(numbers)
                    elif verdict not in VERDICTS:
                        for number in numbers:
                            noted.setdefault(number, []).append((verdict, call))
        return broken

    def _stopped(self, noted: _Noted) -> Iterator[tuple[int, Event, str, str]]:
        notes = {number: [(note, True) for note, _ in found] for number, found in noted.items()}
        for number in evaluate(self._calls, STOP, Action(REPLY), notes).get(BROKEN, ()):
            _, edit = noted[number][-1]
            yield number, edit, f"stopped after editing {edit.path}", ""
        noted.clear()


def _outcome(call: Call, rule: "Compiled") -> str:
    if not call.answered or call.stopped:
        return ""
    hidden = call.command and hidden_error(call.command, call.output)
    known = any(
        error.casefold() in call.output.casefold() for error in rule["when"].get("error", ())
    )
    return FAILED if call.is_error or hidden or known else SUCCEEDED
