"""Plays a past session past some rules, through the `Course` that the hook uses."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plasticity.domain.backtest import FAILED, SUCCEEDED, Example, Hits
from plasticity.domain.events import Call, Event, Injection, Invocation, Reply, Turn
from plasticity.hosts import HOSTS, transcripts
from plasticity.hosts.host import Transcript
from plasticity.rules.doubts import Doubts
from plasticity.runtime import checks, prompts
from plasticity.runtime.action import CHANGE, CREATE, PROMPT, REPLY, TASK, Action
from plasticity.runtime.checkouts import root_of
from plasticity.runtime.course import Course
from plasticity.runtime.evaluate import BROKEN, CANNOT_TELL, KEPT, Sieve, Verdicts
from plasticity.runtime.facts import Facts
from plasticity.runtime.failure import hidden_error
from plasticity.runtime.rules import MAIN
from plasticity.runtime.snapshot import Snapshot, pack
from plasticity.runtime.startup import exists
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize

if TYPE_CHECKING:
    from plasticity.runtime.rules import Compiled

_STRETCH = 200  # Events.
_EXAMPLE_LIMIT = 120
_IN_SIGHT = 60  # What a terminal has room for, beside a date.
_QUOTED = 3  # A session's latest breaches keep their text. Earlier ones keep only their place.
_WAIT_FOR_WORK = {"order", "finish", "paired"}  # The kinds that unseen work can satisfy.
_root_of_folder = lru_cache(4096)(root_of)


class Replay:
    def __init__(self, rules: "Sequence[Compiled]") -> None:
        """Each rule's id is its position."""
        self.rules, self.index = rules, checks.index(rules, chances=True)
        for key, entries in self.index.items():
            if key.count(":") == 2 and any(needs for needs, _, _ in entries):  # call:MOMENT:FIELD
                self.index[key] = Sieve(entries)
        kinds = [{check["kind"] for check in rule["when"].get("check", ())} for rule in rules]
        self.checked = {number for number, used in enumerate(kinds) if used}
        self.waiting = {
            number: [line for check in rule["when"]["check"] for line in check.get("run", ())]
            for number, rule in enumerate(rules)
            if kinds[number] & _WAIT_FOR_WORK
        }
        """The commands that each rule requires."""
        self._prompts = None
        if any({"keywords", "phrase"} & rule["when"].keys() for rule in rules):
            numbered = {f"rule:{number}": rule for number, rule in enumerate(rules)}
            self._prompts = Snapshot(pack({**numbered, **prompts.index(rules)}))

    def over(self, files: Sequence[Path], session: str) -> dict[int, Hits]:
        """By rule. `files` are one session's transcripts, its own first."""
        main, *others = readers = [transcripts.read(path) for path in files]
        for reader in readers:
            reader.detailed = bool(self.checked)
        playing = _Playing(self, main, session)
        # Subagents' files are read whole, as a session may have more than can be open at once.
        events = _read_ahead(main)
        playing.play(heapq.merge(events, *map(list, others), key=_end) if others else events)
        return playing.hits()

    def matched_by(self, text: str) -> Iterator[int]:
        if self._prompts:
            for _, rule in prompts.match(self._prompts, text, bool, len(self.rules)):
                yield int(rule["id"])


def _read_ahead(transcript: Transcript) -> Iterator[Event]:
    """Reading and playing are each quicker in long stretches, while their code is in the cache."""
    events = iter(transcript)
    while stretch := list(islice(events, _STRETCH)):
        yield from stretch


def _end(event: Event) -> float:
    return event.at + event.millis / 1000 if isinstance(event, Call) else event.at


@lru_cache(4096)
def _root_of(path: str) -> str:
    """The disk is asked once about a folder that many files share."""
    folder, _, name = path.rpartition("/")
    return _root_of_folder(folder) if name and not exists(f"{path}/.git") else root_of(path)


class Recorded(Facts):
    """What a transcript tells, as of the action in hand. Today's files say nothing of that day."""

    is_past = True

    def __init__(self, transcript: Transcript) -> None:
        super().__init__()
        self._transcript = transcript
        self.on: str | None = None
        self.action = Action(REPLY)

    def root(self, path: str) -> str | None:
        return _root_of(path.replace("\0", "")) or None

    def exists(self, path: str) -> bool | None:
        action = self.action
        return action.effect != CREATE if action.effect and path == action.path else None

    def text(self, path: str) -> str | None:
        return self.action.before if self.exists(path) else None

    def branch(self, folder: str) -> str | None:
        own = self._transcript.folder.replace("\\", "/")
        here = f"{folder}/".startswith(f"{own}/") and self.root(folder) == self.root(own)
        return self.on if here and self.on != "HEAD" else None


class _Breach(NamedTuple):
    uuid: str
    at: int
    text: str
    outcome: str


class _Playing:
    """One session, as far as it has been played."""

    def __init__(self, replay: Replay, main: Transcript, session: str) -> None:
        self._replay, self._main, self._session = replay, main, session
        self._facts = facts = Recorded(main)
        self._course = Course(replay.index, lambda: facts)
        self._refusal = re.compile(HOSTS[main.host].own_errors)
        self._hits = defaultdict[int, Hits](Hits)
        self._breaches = defaultdict[int, list[_Breach]](list)
        self._seen: set[str] = set()
        self._last: Event | None = None  # The main thread's, in this turn.
        self._changed: Call | None = None
        self._subagent_at = 0.0
        self._doubts = Doubts()

    def play(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.agent:
                self._subagent_at = event.at
            if isinstance(event, Call):
                if event.id not in self._seen:  # A subagent's call may be in two files.
                    self._seen.add(event.id)
                    self._call(event)
            elif isinstance(event, Turn):
                self._prompt(event.text, starts_turn=event.channel == "prompt")
                self._match(event, event.text)
            elif isinstance(event, Invocation):
                self._prompt(f"/{event.name}", starts_turn=True)
            elif isinstance(event, Injection) and event.event == "task":
                self._match(event, event.text)
            if not event.agent and isinstance(event, (Call, Reply)):
                self._last = event
        self._stop()

    def hits(self) -> dict[int, Hits]:
        for number, breaches in self._breaches.items():
            quoted = {*breaches[-_QUOTED:], *{each.outcome: each for each in breaches}.values()}
            is_check = number in self._replay.checked
            for breach in breaches if is_check else filter(quoted.__contains__, breaches):
                text = _shown(breach.text) if breach in quoted else ""
                example = Example(self._session, breach.at, text, breach.outcome, breach.uuid)
                self._hits[number].examples.append(example)
        return self._hits

    def _prompt(self, text: str, starts_turn: bool) -> None:
        if starts_turn:
            self._stop()
        self._course.prompt(Action.of(PROMPT, text, self._main.folder))

    def _match(self, event: Event, text: str) -> None:
        for number in self._replay.matched_by(text):
            self._count(number, BROKEN, event, event.uuid, text)

    def _call(self, call: Call) -> None:
        refused = call.is_error and self._refusal.search(call.output, 0, 300)
        never_ran = call.rejected or call.stopped or bool(refused) or not call.answered
        agent, found = call.agent or MAIN, []
        self._facts.on = call.branch
        for action in call.actions(self._main.folder):
            action.cwd, self._facts.action = call.cwd, action
            if call.result and action.kind == CHANGE and not never_ran:
                call.result(action)
            found.append(self._course.before(action, agent))
            if call.result and action.kind != CHANGE:
                call.result(action)
            action.output, action.failed = call.output, call.is_error or never_ran
            if not (never_ran and action.command):
                found.append(self._course.after(action, None, agent))
        if call.command and self._replay.waiting and not never_ran:
            self._doubts.ran(call)
        for number, (verdict, place) in self._settled(found).items():
            is_check = number in self._replay.checked
            # A call that the client refused is made again, and that one counts.
            if not (is_check and refused and not call.stopped):
                named = call.command or f"{call.tool} {call.path}"
                text = _around(place, named) if call.command or not place else place
                outcome = _outcome(call, self._replay.rules[number]) if verdict == BROKEN else ""
                self._count(number, verdict, call, call.id, text, outcome)
        if call.kind == CHANGE and not call.is_error:
            self._changed, self._doubts = call, Doubts()
        elif call.kind == TASK and not never_ran and self._subagent_at < call.at:
            self._doubts.unseen_work = True

    def _stop(self) -> None:
        last, changed, self._last, self._changed = self._last, self._changed, None, None
        if last is None:
            return
        reply = last.text if isinstance(last, Reply) and not last.cut_short else ""
        self._facts.action = action = Action.of(REPLY, reply, self._main.folder)
        for number, (verdict, place) in self._settled([self._course.stop(action)]).items():
            if reply or number not in self._replay.checked:  # Else the agent did not choose to.
                path = changed.path.removeprefix(f"{self._main.folder}/") if changed else ""
                text = f"stopped after editing {path}" if path else "stopped"
                self._count(number, verdict, last, last.uuid, place or text)

    def _settled(self, found: Sequence[Verdicts]) -> dict[int, tuple[str, str]]:
        """One verdict for each rule, the worst, with its place."""
        settled = {}
        for verdict in (KEPT, CANNOT_TELL, BROKEN) if any(found) else ():
            for verdicts in found:
                for number in verdicts.get(verdict, ()):
                    place = verdicts.details.get(number, ("",))[0]
                    required = self._replay.waiting.get(number) if verdict == BROKEN else None
                    doubt = required is not None and self._doubts.cover(required)
                    settled[number] = CANNOT_TELL if doubt else verdict, place
        return settled

    def _count(
        self, number: int, verdict: str, event: Event, name: str, text: str, outcome: str = ""
    ) -> None:
        if only := self._replay.rules[number]["only"]:
            traits = {"agent": (event.agent_type or MAIN).lower(), "host": self._main.host}
            if any(value not in only.get(trait, [value]) for trait, value in traits.items()):
                return
        is_check = number in self._replay.checked
        if verdict != BROKEN and not is_check:
            return
        hits, key, at = self._hits[number], _key(name), int(event.at)
        if verdict != BROKEN:
            (hits.kept if verdict == KEPT else hits.cannot_tell)[key] = at
        elif is_check and isinstance(event, Call) and event.stopped:
            hits.stopped[key] = at
        else:
            hits.broken[key], hits.outcomes[key] = at, outcome
            self._breaches[number].append(_Breach(event.uuid, at, text, outcome))


@lru_cache(1)
def _key(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=7).digest())


def _around(place: str, command: str) -> str:
    """A long command line, from the part that broke the rule."""
    start = command.find(" ".join(place.split()[:2])) if len(command) > _IN_SIGHT else 0
    return f"… {command[start:]}" if start > _IN_SIGHT // 3 else command


@lru_cache(64)
def _shown(text: str) -> str:
    return depersonalize(excerpt(text, _EXAMPLE_LIMIT))


def _outcome(call: Call, rule: "Compiled") -> str:
    if not call.answered or call.stopped:
        return ""
    hidden = call.command and hidden_error(call.command, call.output)
    known = any(
        error.casefold() in call.output.casefold() for error in rule["when"].get("error", ())
    )
    return FAILED if call.is_error or hidden or known else SUCCEEDED
