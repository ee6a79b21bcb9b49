"""What went wrong in a call, as a short signature that is the same each time it recurs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from plasticity.domain.events import Call
from plasticity.hosts import HOSTS
from plasticity.runtime import regex
from plasticity.runtime.failure import hidden_error
from plasticity.safety.redact import excerpt
from plasticity.safety.untrusted import depersonalize

REJECTED = "rejected by the owner"
SHORTEST = 8  # Characters. A shorter error text would match by chance.
_SIGNATURE_LIMIT = 100
_TRACEBACK = "Traceback (most recent call last):"

_WRAPPING = "|".join(host.error_wrapping for host in HOSTS.values())
_NOISE = re.compile(rf"\x1b\[[0-9;]*[A-Za-z]|{_WRAPPING}", re.M)
_FROM_HOST = re.compile("|".join([r"\[plasticity\]", *(h.own_errors for h in HOSTS.values())]))
_ERROR_WORDS = re.compile(
    r"error|fatal|panic|not found|no such|no matches|denied|cannot|can't|could not|unable|unknown|"
    r"unrecogni[sz]ed|invalid|illegal|refused|missing|not recognized|no module|fail"
)
_SHELL_PREFIX = re.compile(
    r"^(?:\(eval\)|(?:/\S*/)?(?:ba|z|da)?sh)(?::(?: eval:)? line \d+|: ?\d+)?: ?"
)
_VARYING = re.compile(
    r"https?://\S+|(?<![\w@])(?:[A-Za-z]:\\|~?\.{0,2}/)[^\s:'\"`,)]+|"
    r"(?<![\w@/.-])[\w.*-]+/[\w.*/\[\]-]*[\w*]\.\w+|\b[0-9a-f]{7,}(?:-[0-9a-f]+)*\b|"
    r"(?<![\w.])\d[\d.:]*|(?<=no matches found: ).+"
)
# RE2, as it reads the whole output, and `re` would try every branch at every character.
_CODE_FAULT = (
    r"(?m)\b\d+ (?:\w+ )?(?:failed|failing|failures?|fail|problems?|errors?|issues?|offenses?)\b|"
    r"^\W*(?:FAIL|FAILED)\b|Assertion|\berror(?: TS\d+|\[E\d+\])|\.\w{1,5}[:(]\d+[:,]\d+|"
    r"\.\w{1,5}:\d+: error|would (?:be )?reformat|SyntaxError|TypeError|NameError|"
    r"script .{1,40} exited with code|ELIFECYCLE|nothing to commit|CONFLICT \(|"
    r"test session starts"
)
_CANNOT_START = re.compile(
    r"No module named|command not found|unrecognized (?:arg|subc)|unknown (?:flag|option)"
)


def error_line(call: Call) -> str:
    """The line that best says why the call failed, even behind a pipe. Nothing if it did not."""
    if not call.is_error:
        return hidden_error(command, call.output) if (command := call.command) else ""
    if call.rejected:
        return REJECTED
    lines = _lines(call.output)
    if "Traceback" in call.output and _TRACEBACK in (whole := [*_lines(call.output)]):
        return whole[-1]
    first = next(lines, "(no output)")
    likely = (line for line in chain([first], lines) if _ERROR_WORDS.search(line[:300].lower()))
    return next(likely, first) if call.command else first


def _lines(output: str) -> Iterator[str]:
    """Cleaned one at a time, as the error is mostly among the first of many."""
    for row in output.split("\n"):
        yield from filter(None, map(str.strip, _NOISE.sub("", row).splitlines()))


@lru_cache(maxsize=256)  # The log and the detectors each ask about a chunk's errors.
def signature(line: str) -> str:
    """`line`, redacted, with `…` for the paths and numbers that change each time."""
    safe = depersonalize(excerpt(_SHELL_PREFIX.sub("", line[:2000]), 300))
    return _VARYING.sub("…", safe)[:_SIGNATURE_LIMIT].strip()


def literal(signed: str) -> str:
    """The longest part of a signature that every recurrence holds word for word."""
    parts = (part.strip(" :,.") for part in re.split(r"…|\[redacted\]|<e-mail>", signed))
    return max((part.strip("'\"` ") if part.count("'") % 2 else part for part in parts), key=len)


def is_trap(call: Call, line: str) -> bool:
    """Whether advice could prevent the error. Not so for failing tests or the host's errors."""
    if call.rejected or line == "(no output)" or _FROM_HOST.search(call.output, 0, 400):
        return False
    if not call.command:
        return call.tool.startswith("mcp__")
    return bool(_CANNOT_START.search(line)) or not is_code_fault(call)


def is_code_fault(call: Call) -> bool:
    """Whether the program ran, and found fault with the code."""
    return regex.search(_CODE_FAULT, call.output)
