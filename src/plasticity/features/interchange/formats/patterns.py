"""Other tools' JavaScript and Python regexes, as the RE2 patterns that the hook runs."""

import re

from plasticity.safety.redact import redact

_SYNTAX = re.compile(r"\S\|\S|\\[\W\dbdswBDSW]|\.[*+?]|\(\?|^\^|\$$|\[[^\]]*\][*+?]")
_OPENER = re.compile(
    r"(?i)(?:when|whenever|before|after|if|while|during|on|in|for|upon|at|any|every|each) "
)
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\.|\[\^\]")
_CLASS_OR_GROUP_START = re.compile(r"\\[A-Za-z]|\[[^\]]*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|[a-z]*[:)])")


def opens_prose(trigger: str) -> bool:
    return bool(_OPENER.match(trigger))


def looks_like_regex(trigger: str) -> bool:
    """For a key that holds a regex in one tool and prose in another."""
    if not _SYNTAX.search(trigger):
        return False
    longest = max(len(part.split()) for part in trigger.split("|"))
    return longest <= (2 if opens_prose(trigger) else 5)


def translate(regex: str) -> str:
    """Ignoring case, as all of these tools do."""
    if literal := re.fullmatch(r"/(.+)/[gimsu]+", regex):
        regex = literal[1]
    for_re2 = {"[^]": r"[\s\S]", r"\Z": r"\z"}
    regex = _ESCAPE.sub(lambda m: rf"\x{{{m[1]}}}" if m[1] else for_re2.get(m[0], m[0]), regex)
    return "(?i)" + regex.removeprefix("(?i)")


def holds_secret(regex: str) -> bool:
    """Run by run, because `password=.*` looks for secrets and is not one."""
    return any(redact(literal) != literal for literal in literals(regex))


def literals(regex: str) -> list[str]:
    """The runs of plain text in a regex."""
    pieces = re.split(r"\.[*+?]|(?<!\\)[|()*+?^$]|\0", _CLASS_OR_GROUP_START.sub("\0", regex))
    return [piece.replace("\\", "") for piece in pieces if piece]
