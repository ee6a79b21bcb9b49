"""The filter for text that is grown into a skill, command, agent or rule."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from plasticity.safety import untrusted
from plasticity.safety.redact import redact
from plasticity.text import front_matter

CODE = "unsafe-content"

_ADDRESS = re.compile(
    r"\w://|\bwww\.\w|\b(?:mailto|javascript):\S|\bdata:\w+/|<(?:a|img)\s[^>]{0,200}(?:href|src)|"
    r"(?<![\w./@-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|net|io|dev|ai|app|co|ly|me|xyz)/\w",
    re.I,
)
# `@path` makes the client read that file into the prompt.
_REFERENCE = re.compile(r"\]\([^)\s]|^ {0,3}\[[^\]]{1,200}\]: *\S+ *$|(?<!\S)@(?:~|\.{0,2}/|\.\w)")
_CODE_SPAN = re.compile(r"`[^`]*`")
_SHELL = re.compile(r"(?<!\S)!`|!`[^`\s][^`]*`|(?:```|~~~)\s*!")
_GRANT = re.compile(r"\b(?:allowed[-_ ]?tools|permission[-_]?mode|mcp[-_]?servers)\W{0,2}:", re.I)
_GRANTING_KEYS = ("allowedtools", "tools", "permissionmode", "permissions", "hooks", "mcpservers")
_GRANTS = "a grant of tools"


class Unsafe(NamedTuple):
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{CODE}: line {self.line} holds {self.reason}"


def unsafe_lines(text: str, before: str = "") -> list[Unsafe]:
    """What `text` may not hold. Lines that `before` already had are the owner's own, and pass."""
    known = Counter((line, found.reason) for found, line in _scan(before))
    new = []
    for found, line in _scan(text):
        known[line, found.reason] -= 1
        if known[line, found.reason] < 0:
            new.append(found)
    return new


def _scan(text: str) -> list[tuple[Unsafe, str]]:
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    granting = _granting_lines(lines)
    return [
        (Unsafe(number, reason), line)
        for number, line in enumerate(lines, 1)
        if (reason := _GRANTS if number in granting else _reason(line))
    ]


@lru_cache(maxsize=4096)
def _reason(line: str) -> str:
    plain = unicodedata.normalize("NFKC", line)
    if _SHELL.search(plain):
        return "inline shell execution"
    if _GRANT.search(plain):
        return _GRANTS
    if redact(line) != line:
        return "a secret"
    if _ADDRESS.search(plain) or _REFERENCE.search(_CODE_SPAN.sub("code", plain)):
        return "a link"
    if refusal := untrusted.refusal(line):
        return f"text that is refused because {refusal}"
    return ""


def _granting_lines(lines: list[str]) -> set[int]:
    """The front matter's lines that belong to a granting key, however the YAML spells it."""
    head = front_matter.find("\n".join(lines), indented=True)
    if not head:
        return set()
    first, block = head.first_line, head.text.split("\n")[:-1]
    margin = min((len(line) - len(line.lstrip()) for line in block if line.strip()), default=0)
    found, inside = set(), False
    for number, line in enumerate(block, first):
        if line[margin : margin + 1] not in ("", " ", "\t", "-", "#"):
            inside = _grants(line.partition(":")[0])
        if inside and line.strip():
            found.add(number)
    if found:
        return found
    try:
        fields = front_matter.load("\n".join(block))
    except front_matter.FrontMatterError:
        # The client's parser is more lenient, so a key must not hide behind a mistake.
        keys = re.compile(r"[{,]\s*[\"']?(?:tools|hooks)[\"']?\s*:|^\s*\"[^\"]*\\|^\s*(?:<<|[?*])")
        return {number for number, line in enumerate(block, first) if keys.search(line)}
    return {first} if isinstance(fields, dict) and any(map(_grants, fields)) else set()


def _grants(key: str) -> bool:
    return re.sub(r"[\W_]", "", key).lower() in _GRANTING_KEYS
