"""Tells a failure that a pipe hid from output that merely mentions an error."""

import re

from plasticity.runtime.shell import pipelines

_READERS = frozenset(
    "ack ag awk bat cat cut diff echo egrep fd find grep head journalctl jq less ls more nl printf "  # noqa: SIM905
    "rg sed sort strings tac tail tee tr tree uniq wc xargs yq zcat".split()
)
_SHOWS_TEXT = re.compile(
    r"(?<![./-])\b(?:git(?: -\S+(?: \S+)?)* (?:log|diff|show|grep|blame)|logs?|view)\b(?![./])"
)
_HIDES_STATUS = re.compile(r"[|;\n]")
_COMPLAINT = re.compile(
    r"^(?P<who>[\w./()-]+)(?::\d+|: line \d+)?: (?P<what>.{0,200}?)"
    r"(?:not found|no matches found|no such file|permission denied|not permitted|"
    r"(?:invalid|illegal|unknown|unrecognized) (?:option|command|argument))(?P<rest>.*)",
    re.I,
)
_FATAL = re.compile(
    r"(?:error|fatal|panic|npm (?:err!|error))[: ]|unknown (?:command|flag|option)|"
    r"ERR_[A-Z_]+|(?:ModuleNotFound|Import)Error:|\S+: No module named ",
    re.I,
)
_HINTS = (
    *("err", "fatal", "panic", "found", "no such", "no module", "denied", "permitted"),
    *("option", "unknown", "argument"),
)
_EDGE_LINES = 3
_COMMAND_LIMIT = 20_000


def hidden_error(command: str, output: str) -> str:
    """The line that shows a failure although the command line exited 0, else nothing."""
    if not _HIDES_STATUS.search(command):
        return ""
    edges = output if len(output) <= 800 else f"{output[:400]}\n{output[-400:]}"
    if not any(map(edges.lower().__contains__, _HINTS)):
        return ""
    lines = [*filter(None, map(str.strip, edges.splitlines()))]
    lines = lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]
    lines = [line for line in lines if _COMPLAINT.match(line) or _FATAL.match(line)]
    programs, runs = _programs(command) if lines else (set(), False)
    for line in lines:
        if found := _COMPLAINT.match(line):
            # A log can hold such a line too, so it must name something in this command.
            named = f"{found['what']} {found['rest']}".replace(":", " ").split()
            if runs or found["who"] in programs or any(word in command.split() for word in named):
                return line
        elif runs and _FATAL.match(line):
            return line
    return ""


def shows_failure(command: str, output: str, error: str) -> bool:
    """Whether `error`, which is in the output of a line that exited 0, happened just now."""
    command = command[:_COMMAND_LIMIT]
    if not _HIDES_STATUS.search(command):
        return False
    return _programs(command)[1] or error in hidden_error(command, output).casefold()


def _programs(command: str) -> tuple[set[str], bool]:
    """The programs in `command`, and whether it does more than show text."""
    line = command.replace("<<", "<")  # What follows a here-document counts too.
    parts = [part.split() for pipeline in pipelines(line) for part in pipeline.split("|")]
    programs = {words[0].rpartition("/")[2] for words in parts if words}
    return programs, bool(programs - _READERS - {"cd"}) and not _SHOWS_TEXT.search(command)
