"""Cuts a session down to what a model needs: the owner's turns, and errors with their fixes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from plasticity.domain.events import Call, Event, Reply, Turn
from plasticity.learn import errors, sentences
from plasticity.learn.drafts import Place, key_of, program_of, what_agent_did
from plasticity.learn.sentences import Cue, cue_of
from plasticity.runtime.action import CHANGE
from plasticity.runtime.words import split, terms
from plasticity.safety.redact import excerpt, redact
from plasticity.safety.untrusted import depersonalize, is_invisible

_TURN_EDGE = 2500  # Past twice this a turn is a paste, with the owner's words at its ends.
_REPLY_LIMIT = 240
_CALL_LIMIT = 110
_CALLS_SHOWN = 2
_OUTPUT_LIMIT = 300
_LOOKAHEAD = 6
_RECURS = 3  # Sessions.
_PLAIN_REQUEST = 80
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:owner|agent|error)\b)", re.I)
_PLUMBING = re.compile(r"\d?>\S+|\| *(?:head|tail)\b[^|;&]*|(?<!\S)[~/]\S*/")
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MARKUP = re.compile(r"\*\*|-{3,}|(?<!\S)(?:\||#+)(?!\S)")
_STEP = re.compile(r" \| (?=ran: |said: |SUCCEEDED |REJECTED )")
_JOINERS = frozenset("\u200c\u200d")  # Some scripts need them.
_ASSENT = frozenset(
    split("""a ahead all carry continue cool do fine go good great hello hi is it k lgtm looks
    nice ok okay on perfect please proceed s sounds sure thank thanks that thx works y yeah yep yes
    you""")
)
# The cues are English, so these words and any other script stand in for them.
_ALWAYS = frozenset(
    split("altijd immer jamais mai nie niemals nooit nunca sempre siempre toujours")
)


@dataclass(frozen=True)
class Passage:
    """One of the owner's turns, or one error with its fix. All of its text is redacted."""

    place: Place
    event: Turn | Call
    words: str
    """What a quote must come from: the owner's words, or the tool's result."""
    context: str
    """What the agent did before the turn, or after the error."""
    worth_asking: bool
    """Whether it is worth a model call on its own."""
    sessions: int = 1
    """How many met this error."""

    @property
    def keys(self) -> list[int]:
        """The same in a fork, and whether or not the turn was still in the queue."""
        event = self.event
        names = [event.uuid, event.alias] if isinstance(event, Turn) else [event.id]
        return [key_of(name) for name in names if name]

    @property
    def size(self) -> int:
        """The most characters that it takes in a request."""
        return len(self.render(9999)) + 8

    @property
    def last_step(self) -> str:
        """The end of `context`, without the marks that are meant for the model."""
        step = _STEP.split(self.context)[-1]
        return step.replace("SUCCEEDED ", "then ", 1).removeprefix("REJECTED ")

    def render(self, number: int) -> str:
        words, context = (_OUR_TAGS.sub("‹", text) for text in (self.words, self.context))
        if isinstance(self.event, Call):
            failed = _OUR_TAGS.sub("‹", _describe(self.event, 2 * _CALL_LIMIT))
            met = f" sessions={self.sessions}" if self.sessions > 1 else ""
            return f"<error id=e{number}{met}>{failed}\noutput: {words}\nthen: {context}</error>"
        before = f"<agent>{context}</agent>\n" if context else ""
        return f"{before}<owner id=t{number}>\n{words}\n</owner>"


@dataclass
class _Failure:
    call: Call
    line: str
    signature: str
    sessions: int
    later: list[Call] = field(default_factory=list)
    worked: Call | None = None


def passages(
    events: Iterable[Event], place: Place, recurring: Mapping[str, int]
) -> Iterator[Passage]:
    """Of one transcript, in order, with each error once. `recurring` counts errors' sessions."""
    said, did = "", list[Call]()
    open_failures: defaultdict[str, list[_Failure]] = defaultdict(list)
    signatures: set[str] = set()
    for event in events:
        if isinstance(event, Turn):
            yield _turn(place, event, said, did)
            said, did = "", []
        elif isinstance(event, Reply) and not event.agent:
            said = event.text
        elif isinstance(event, Call) and event.answered:
            if not event.agent and (event.command or event.kind == CHANGE or not did):
                did = [*did[1 - _CALLS_SHOWN :], event]
            line = errors.error_line(event)
            for failure in _fixed(open_failures[event.agent], event, line):
                if failure.signature not in signatures:
                    signatures.add(failure.signature)
                    yield _error(place, failure)
            if line and errors.is_trap(event, line):
                signed = errors.signature(line)
                failure = _Failure(event, line, signed, recurring.get(signed, 1))
                open_failures[event.agent].append(failure)


def _fixed(failures: list[_Failure], call: Call, line: str) -> Iterator[_Failure]:
    """Takes out of `failures` those that `call` has fixed, and those that are too far back.

    Of the latter it gives those that recur, as the way around one may look like no retry.
    """
    for failure in list(failures):
        failure.later.append(call)
        if not line and _retries(failure.call, call):
            failures.remove(failure)
            failure.worked = failure.later.pop()
            yield failure
        elif len(failure.later) >= _LOOKAHEAD:
            failures.remove(failure)
            if failure.sessions >= _RECURS:
                yield failure


def _retries(failed: Call, call: Call) -> bool:
    if call.tool != failed.tool or not call.command:
        return call.tool == failed.tool
    before, after = (set(terms(_PLUMBING.sub(" ", c.command[:2000]))) for c in (failed, call))
    same_program = program_of(failed.command) == program_of(call.command)
    return len(before & after) >= (0.4 if same_program else 0.5) * max(len(before), 1)


def _turn(place: Place, turn: Turn, said: str, did: list[Call]) -> Passage:
    text = turn.text
    # Cut after redacting, so that no secret is halved. The wide margin only bounds the work.
    text = _cleaned(text if len(text) < 200_000 else f"{text[:100_000]}\n{text[-100_000:]}")
    if len(text) > 2 * _TURN_EDGE:
        text = (
            f"{text[:_TURN_EDGE]}\n{_rules_in(text[_TURN_EDGE:-_TURN_EDGE])}\n{text[-_TURN_EDGE:]}"
        )
    cued = any(cue_of(sentence[:300]) for sentence in sentences.split(text))
    # A turn that sounds like no correction needs only enough to be understood.
    shown, limit = (did, _REPLY_LIMIT) if cued else (did[-1:], _REPLY_LIMIT // 2)
    steps = [_describe(call, _CALL_LIMIT) for call in shown if call is not turn.about]
    if said:
        ending = " ".join(_MARKUP.sub("", depersonalize(_cleaned(said[-8000:]))).split())
        steps.append(f"said: {ending if len(ending) <= limit else '…' + ending[-limit:]}")
    if turn.about:
        steps.append(f"{'REJECTED ' * turn.about.rejected}{_describe(turn.about, 2 * _CALL_LIMIT)}")
    words = set(split(text))
    foreign = bool(words & _ALWAYS) or any(not w.isascii() and w.isalpha() for w in words)
    substantial = bool(steps) or foreign or len(text) > _PLAIN_REQUEST
    worth_asking = cued or (substantial and not words <= _ASSENT)
    return Passage(place, turn, text, " | ".join(steps) if worth_asking else "", worth_asking)


def _cleaned(text: str) -> str:
    """Redacted, and without colour codes or characters that could hide words from the owner."""
    text = _COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    hidden = {ord(c): None for c in set(text) - _JOINERS if is_invisible(c)}
    return redact(text.translate(hidden))


def _rules_in(middle: str) -> str:
    """The lines of a long turn's middle that read like a preference."""
    lines = (line for line in middle.splitlines() if len(line) <= 600)
    kept = [line for line in lines if cue_of(line) >= Cue.PREFERENCE]
    return "\n".join(["[…]", *kept[:8], "[…]"] if kept else ["[…]"])


def _error(place: Place, failure: _Failure) -> Passage:
    output = " ".join(depersonalize(_cleaned(failure.call.output)).split())
    start = max(output.find(" ".join(failure.line.split())[:40]) - _OUTPUT_LIMIT // 4, 0)
    steps = [_describe(c, _CALL_LIMIT) for c in failure.later if c.command or c.kind == CHANGE]
    if failure.worked:
        steps = [*steps[-_CALLS_SHOWN:], f"SUCCEEDED {_describe(failure.worked, 2 * _CALL_LIMIT)}"]
    words, context = output[start : start + _OUTPUT_LIMIT], " | ".join(steps[: _CALLS_SHOWN + 1])
    return Passage(place, failure.call, words, context, True, failure.sessions)


def _describe(call: Call, limit: int) -> str:
    text = what_agent_did(call)
    if call.tool.startswith("mcp__"):
        text = f"{call.tool} {call.input}"
    return depersonalize(excerpt(text, limit))
