"""Finds errors together with the change that fixed them."""

import re
from collections.abc import Iterator, Sequence

from plasticity.domain.candidate import Candidate
from plasticity.domain.events import Call
from plasticity.domain.ids import slug
from plasticity.domain.learning import Learning, Prevents, Trigger
from plasticity.learn import errors, fixes
from plasticity.learn.drafts import Place, draft, key_for, program_of
from plasticity.runtime.action import CHANGE
from plasticity.runtime.rules import GLOBAL

_LOOKAHEAD = 8
# These say something about the machine's tools, and so hold in every project on it.
_ABOUT_TOOLS = re.compile(
    r"command not found|: not found|no matches found|externally-managed|is not a \w+ command|"
    r"(?:unrecogni[sz]ed|unknown|invalid|illegal) (?:sub)?(?:command|option|flag)",
    re.I,
)
# But a fix that goes through the project's own environment holds only there.
_PROJECT_SETUP = re.compile(
    r"\b(?:(?:uv|poetry|pipenv|pdm|npm|pnpm|yarn|mise|bundle) (?:run|exec)|"
    r"npx|venv|node_modules)\b|`\./"
)
# An error is quoted in the directive only if it is short and cannot read as an instruction.
_QUOTABLE = re.compile(
    r"(?!.*\b(?:you|please|always|must|should|run|execute)\b)[^\n<>|$]{1,80}", re.I
)


def detect(calls: Sequence[tuple[Call, str]], place: Place) -> Iterator[Candidate]:
    """`calls` are in order, each with its error line."""
    for position, (call, line) in enumerate(calls):
        if not line or not errors.is_trap(call, line):
            continue
        signed = errors.signature(line)
        if len(error := errors.literal(signed)) < errors.SHORTEST:
            continue
        scope = GLOBAL if _ABOUT_TOOLS.search(line) or not call.command else place.project
        fix, worked = _fix(call, line, calls[position + 1 : position + 1 + _LOOKAHEAD])
        # The shell's own errors are the same whichever program was meant.
        subject = "" if _ABOUT_TOOLS.search(line) else program_of(call.command) or call.tool
        context = f"{call.command or call.tool} → {worked.command or 'retried'}" if worked else ""
        local = fix and _PROJECT_SETUP.search(fix.advice)
        yield Candidate(
            key=key_for("gotcha", scope, subject, signed),
            kind="gotcha",
            draft=_draft(fix, error, place.project if local else scope) if fix else None,
            evidence=(place.evidence(call, signed, context),),
            strength=fix.clarity if fix else 0.3,
            needs=2,
        )


def _fix(
    failed: Call, line: str, later: Sequence[tuple[Call, str]]
) -> tuple[fixes.Fix | None, Call | None]:
    between: list[Call] = []
    for call, error in later:
        if call.agent != failed.agent:
            continue
        if call.kind == CHANGE:  # Whatever works now may work because of the edit.
            break
        if call.tool != failed.tool or not call.answered:
            continue
        # Red tests still show that the command itself now runs.
        runs = not error or (error != line and errors.is_code_fault(call))
        if runs and (fix := fixes.find(failed, line, between, call)):
            return fix, call
        if not error:
            between.append(call)
    avoided = ((fixes.avoided(failed, line, call), call) for call in between if call.command)
    return next((pair for pair in avoided if pair[0]), (None, None))


def _draft(fix: fixes.Fix, error: str, scope: str) -> Learning | None:
    shown = error.replace('"', "'")
    quoted = f'"{shown}"' if _QUOTABLE.fullmatch(shown) else "an error"
    return draft(
        fix.advice.replace("{error}", quoted),
        Trigger(command=(fix.mistake,)) if fix.mistake else Trigger(error=(error,)),
        id=slug(f"avoid {fix.mistake}" if fix.mistake else error),
        action="pause" if fix.mistake else "remind",
        scope=scope,
        domain="tooling",
        prevents=Prevents(error=error),
    )
