"""The words without which a pattern cannot match, so that most calls never load RE2."""

import importlib
import re
import warnings
from typing import Any

Needs = list[tuple[str, ...]]
"""The text, in lower case, must hold one word of each tuple."""

_parser = importlib.import_module("re._parser")
_POSIX_CLASS = re.compile(r"\[:\^?\w+:\]")
_KEPT = 4
_END: Any = (None, None)


def needs_of(pattern: str) -> Needs:
    """Nothing, which lets every text through, if Python cannot read this part of RE2's syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = _needs(_parser.parse(_POSIX_CLASS.sub(r"\\w", pattern)))
    except (re.error, RecursionError, OverflowError):
        return []
    return sorted(found, key=_telling, reverse=True)[:_KEPT]


def needs_of_code(rule: Any) -> Needs:
    """The words that a file must hold for an ast-grep pattern or rule to match in it."""
    if isinstance(rule, str):
        words = re.findall(r"\w+", re.sub(r"\$+[A-Z_0-9]*", " ", rule))
        return [(word.casefold(),) for word in sorted(words, key=len, reverse=True)]
    needs: Needs = []
    for key, value in rule.items() if isinstance(rule, dict) else ():
        if key in ("rule", "has", "inside", "follows", "precedes", "pattern"):
            needs += needs_of_code(value)
        elif key == "regex":
            needs += needs_of(str(value))
        elif key == "all":
            needs += [need for part in value for need in needs_of_code(part)]
        elif key == "any" and all(each := [needs_of_code(part) for part in value]):
            needs.append(tuple(word for part in each for word in part[0]))
    return needs


def _telling(words: tuple[str, ...]) -> int:
    return min(map(len, words))


def _needs(sequence: Any) -> Needs:
    found: Needs = []
    run = ""
    for code, value in [*sequence, _END]:
        if code is _parser.LITERAL:
            run += chr(value)
            continue
        if run:
            found.append((run.casefold(),))
        repeats = code in (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
        if code is _parser.SUBPATTERN or (repeats and value[0]):
            found += _needs(value[-1])
        elif code is _parser.BRANCH and all(branches := [_needs(one) for one in value[1]]):
            found.append(tuple(word for one in branches for word in max(one, key=_telling)))
        run = ""
    return found
