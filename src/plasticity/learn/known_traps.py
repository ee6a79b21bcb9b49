"""Traps whose cure is known without a second command to compare: each is an error and advice."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from plasticity.domain import slug
from plasticity.domain.events import Call
from plasticity.domain.learning import Learning, Trigger
from plasticity.learn.drafts import with_check
from plasticity.runtime.action import CHANGE, COMMAND, TASK
from plasticity.text.screened import Screened


class Trap(NamedTuple):
    name: str
    """The same for each time that it is met."""
    advice: str
    error: str
    """Words that the failure always holds."""
    when: Trigger = Trigger(always=True)
    everywhere: bool = False
    sessions: int = 2
    said: str = ""
    """What the tool said this time, if that is more than `error`."""


class KnownError(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    error: str
    advice: str
    command: str = ""
    check: dict[str, Any] = {}
    local: bool = False
    sessions: int = 2


class Cures(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`known_traps.toml`, which says what the fields mean."""

    errors: dict[str, KnownError]
    habitual_lint: dict[str, str]
    lint: dict[str, str]


@cache
def cures() -> Cures:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return msgspec.convert(entries, Cures)


_LINT_SESSIONS = 6
_NEVER = 10**6  # Sessions, for advice that is not worth a card until a model has worded it.
_BEHIND = re.compile(r"fetch first|non-fast-forward|tip of your current branch is behind")
_UNFORMATTED = re.compile(
    r"Formatter would have printed|[Ww]ould reformat|Code style issues found|"
    r"not (?:properly |correctly )?formatted|^Diff in ",
    re.M,
)
_FORMATTER = Screened(
    r"(?:^|&& |; )((?:[\w-]+ ){1,3}(?:(?:lint|check|format|fmt)[:-](?:fix|write)|format|fmt|"
    r"--write|--fix))(?= |$)"
)
_NO_SUCH = re.compile(r"unknown (?:skill|command)|not found", re.I)
_NO_FOLDER = re.compile(r"(?:Path|Directory) does not exist: (\S+[/\\][\w-]+)\.?(?: |$)")
_MEANT = re.compile(r"Did you mean ([\w.-]+)\?")
# One finding of a linter: golangci-lint and Pylint, ESLint, Ruff and Flake8, Biome.
_FINDINGS = [
    re.compile(pattern, re.M)
    for pattern in (
        r"\.(?P<suffix>go|py):\d+:\d+: (?P<says>.{5,400}) \((?P<rule>[a-z][a-z0-9-]{3,30})\)$",
        r"^ +\d+:\d+ +error +(?P<says>.{5,200}?) {2,}(?P<rule>@?[a-z][\w/-]+)$",
        r"\.(?P<suffix>py):\d+:\d+: (?P<rule>[A-Z]{1,4}\d{3,4}) (?:\[\*\] )?(?P<says>.{5,200})$",
        r"\.(?P<suffix>[jt]sx?):\d+:\d+ (?P<rule>lint/\w+/\w+)(?P<says>)",
    )
]
_HAS_PLACE = re.compile(r":(?<=\d:)\d")  # The colon first, so that `re` can skip ahead to it.
_SLIPS = re.compile(r"typecheck|unused|ineffassign|fmt|goimports|F401|F841|F821|I001", re.I)


def is_lint_rule(error: str) -> bool:
    return error in cures().habitual_lint or error in cures().lint


def id_of(name: str) -> str:
    """The id of a trap's learning."""
    return slug(f"avoid {name}")


def guarded(learning: Learning) -> Learning:
    """A known error's learning stops the form that fails, and then need not be always on."""
    known = next((e for name, e in cures().errors.items() if id_of(name) == learning.id), None)
    if not known or not known.check:
        return learning
    return with_check(replace(learning, when=Trigger()), known.check)


def met_by(call: Call, line: str, later: Sequence[tuple[Call, str]]) -> Iterator[Trap]:
    """`line` is the call's error line, if it has one, and `later` are the calls that follow."""
    if call.rejected or call.stopped:
        return
    if call.kind == COMMAND:
        if line or "lint" in call.command:
            yield from _of_command(call, line, [after for after, error in later if not error])
            yield from _lint_rules(call.output)
    elif line and call.kind == CHANGE:
        yield from _tabs(call, line, later)
    elif line:
        yield from _missing_name(call, line)


def _of_command(call: Call, line: str, worked: Sequence[Call]) -> Iterator[Trap]:
    for name, known in cures().errors.items() if line else ():
        if known.error in call.output and re.search(known.command, call.command[:2000], re.S):
            everywhere, sessions = not known.local, known.sessions
            yield Trap(name, known.advice, known.error, everywhere=everywhere, sessions=sessions)
    commands = "\n".join(after.command[:500] for after in worked)
    if (pull := re.search(r"git pull(?: --rebase)?", commands)) and _BEHIND.search(call.output):
        # Not before every push: a new branch has nothing to pull.
        advice = f"When a push is rejected for new remote commits, run `{pull[0]}` and push again."
        error = "failed to push some refs"
        yield Trap("behind", advice, error, Trigger(error=(error,)))
    formatter = next(_formatters(worked), "")
    if formatter and (unformatted := _UNFORMATTED.search(call.output)):
        advice = (
            f"After editing, run `{formatter}` before you lint: unformatted code fails the check."
        )
        yield Trap("unformatted", advice, unformatted[0])


def _formatters(worked: Sequence[Call]) -> Iterator[str]:
    commands = (call.command[:500] for call in worked if call.command)
    return (found[1] for found in map(_FORMATTER.search, commands) if found)


def _lint_rules(output: str) -> Iterator[Trap]:
    for pattern in _FINDINGS if _HAS_PLACE.search(output) else ():
        for rule, found in {found["rule"]: found for found in pattern.finditer(output)}.items():
            if _SLIPS.search(rule):  # Half-done work, and not a rule that the agent did not know.
                continue
            suffix = found.groupdict().get("suffix")
            when = Trigger(path=(f"**/*.{suffix}",)) if suffix else Trigger(always=True)
            habitual = cures().habitual_lint.get(rule)
            if cure := habitual or cures().lint.get(rule):
                advice = f"{cure}: the linter's `{rule}` rule fails otherwise."
                sessions = 2 if habitual else _LINT_SESSIONS
            else:
                advice, sessions = f"Write code that passes the linter's `{rule}` rule.", _NEVER
            said = f"{rule}: {found['says']}".rstrip(": ")
            yield Trap(rule, advice, rule, when, sessions=sessions, said=said)


def _tabs(call: Call, line: str, later: Sequence[tuple[Call, str]]) -> Iterator[Trap]:
    """One miss is a stale view of the file. A second miss, on indented text, is its whitespace."""
    again = any(after.path == call.path and error == line for after, error in later)
    fragments = (old for action in call.actions() for old, _ in action.fragments) if again else ()
    if "not found" in line and any(old.startswith("\t") for old in fragments):
        advice = (
            "Files here are indented with tabs. When you edit, start the text to replace after "
            "the indentation, and copy the tabs of any further lines exactly."
        )
        yield Trap("tabs", advice, line.rstrip("."), sessions=4)


def _missing_name(call: Call, line: str) -> Iterator[Trap]:
    """The agent keeps reaching for a skill, a subagent, a file or a folder that is not there."""
    name = call.invokes or ""
    if re.fullmatch(r"[\w:.-]+", name) and name in line and _NO_SUCH.search(line):
        kind = "subagent type" if call.kind == TASK else "skill"
        advice = f"There is no `{name}` {kind}. Do that work directly, without calling it."
        error = line[: line.index(name) + len(name)]
        yield Trap(f"{kind} {name}", advice, error, everywhere=True)
    elif call.path and (meant := _MEANT.search(line)):
        wrong = PurePosixPath(call.path.replace("\\", "/")).name
        advice = f"Look for `{meant[1]}`, not `{wrong}`, which this project does not have."
        yield Trap(wrong, advice, meant[0], sessions=3, said=line)
    elif folder := _NO_FOLDER.match(line):  # A missing file may be one that is yet to be written.
        wrong = "/".join(PurePosixPath(folder[1].replace("\\", "/")).parts[-2:])
        advice = f"This project has no `{wrong}` folder. Search from its parent instead."
        yield Trap(wrong, advice, "does not exist", sessions=4, said=line)
